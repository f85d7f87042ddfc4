//! Plays a scene from its text, and reads it.

use super::{Trial, crossings};
use crate::sample_meshes;
use glam::{Quat, UVec2, Vec2, Vec3};
use halyard_runtime::{ClothHandle, Diagnostic, Particle, Project, Reading, Simulation};

/// The fields of a cloth that shares its place with others, and lies too flat to touch itself.
pub const ALONE: &str = "colliders: [], self_collision: false";

/// A scene that is put together piece by piece.
#[derive(Default)]
pub struct Setup {
    /// Its own fields, each followed by a comma.
    pub settings: String,
    entities: String,
    /// The body of its script's `tick`.
    pub script: String,
    files: Vec<(String, String)>,
}

/// The ways to make one sheet of cloth, which must all behave alike.
#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    Grid,
    Mesh,
    Tearable,
    Cut,
}

/// A sheet that is clamped along its top, where two more rows of cells are pinned.
pub struct Sheet<'a> {
    /// Of the free part.
    pub cells: UVec2,
    pub size: Vec2,
    /// The entity's fields, and the cloth's.
    pub placement: &'a str,
    pub fields: &'a str,
}

impl Form {
    pub const ALL: [Self; 4] = [Self::Grid, Self::Mesh, Self::Tearable, Self::Cut];

    pub fn name(self) -> &'static str {
        ["grid", "mesh", "tearable grid", "cut grid"][self as usize]
    }
}

impl Setup {
    pub fn in_vacuum() -> Self {
        Self { settings: "air_density: 0,".into(), ..Self::default() }
    }

    pub fn add(&mut self, name: &str, fields: &str) -> &mut Self {
        self.entities += format!("(name: \"{name}\", {fields}),\n").as_str();
        self
    }

    /// Returns the file's name.
    pub fn add_mesh(&mut self, text: String) -> String {
        self.files.push((format!("{}.obj", self.files.len()), text));
        self.files[self.files.len() - 1].0.clone()
    }

    /// The fields of a cloth that lies as a grid with these counts of particles does.
    pub fn shape(&mut self, form: Form, counts: UVec2, size: Vec2) -> String {
        let grid = format!("columns: {}, rows: {}, width: {}, height: {}", counts.x, counts.y, size.x, size.y);
        match form {
            Form::Grid | Form::Cut => grid,
            Form::Tearable => format!("{grid}, tear_strength: 1000"),
            Form::Mesh => format!("mesh: (path: \"{}\")", self.add_mesh(sample_meshes::irregular_sheet(counts, size))),
        }
    }

    pub fn add_sheet(&mut self, name: &str, form: Form, Sheet { cells, size, placement, fields }: Sheet) {
        let clamp = 2.0 * size.y / cells.y as f32;
        let shape = self.shape(form, cells + UVec2::new(1, 3), size + Vec2::Y * clamp);
        let pins = format!("pinning: None, pins: [(min: (-9, -{clamp}, -9), max: (9, 9, 9))]");
        self.add(name, &format!("{placement} cloth: ({shape}, {pins}, {ALONE}, {fields})"));
        if form == Form::Cut {
            let along = 0.5 / (cells.y + 2) as f32;
            self.script += format!("if world.tick == 0 {{ world[\"{name}\"].cut({along}); }}").as_str();
        }
    }
}

pub struct Play(pub Simulation);

impl Trial<'_> {
    pub fn play(&self, Setup { settings, entities, script, files }: &Setup) -> Result<Play, Diagnostic> {
        let scene = format!("Scene(scripts: [\"case.rhai\"], {settings} entities: [\n{entities}])");
        let script = format!("fn tick(world) {{ {script} }}");
        let meshes = files.iter().map(|(name, text)| (name.as_str(), text.as_str()));
        let files: Vec<_> = meshes.chain([("case.ron", scene.as_str()), ("case.rhai", &script)]).collect();
        let project = Project::embedded("case.ron", &files, None).map_err(|mut problems| problems.remove(0))?;
        project.start(self.gpu).map(Play)
    }
}

impl Play {
    /// Stops at any problem.
    pub fn ticks(&mut self, count: u32) -> Result<&mut Self, Diagnostic> {
        for _ in 0..count {
            self.0.step()?.problems.into_iter().next().map_or(Ok(()), Err)?;
        }
        Ok(self)
    }

    /// A reading that is missing is not a number, which fails any check.
    pub fn number(&self, entity: &str, name: &str) -> f32 {
        if let Some(Reading::Number(number)) = self.0.reading(entity, name) { number } else { f32::NAN }
    }

    pub fn vector(&self, entity: &str, name: &str) -> Vec3 {
        if let Some(Reading::Vector(vector)) = self.0.reading(entity, name) { vector } else { Vec3::NAN }
    }

    pub fn is_set(&self, entity: &str, name: &str) -> bool {
        self.0.reading(entity, name) == Some(Reading::Flag(true))
    }

    pub fn position(&self, entity: &str) -> Vec3 {
        self.0.world().entities[entity].world_from_local.translation
    }

    pub fn rotation(&self, entity: &str) -> Quat {
        self.0.world().entities[entity].world_from_local.rotation
    }

    /// Among all its cloths and soft bodies.
    pub fn crossings(&mut self) -> Result<usize, Diagnostic> {
        crossings::in_simulation(&mut self.0)
    }

    pub fn particles(&self, cloth: &str) -> Result<Vec<Particle>, Diagnostic> {
        self.0.particles(&self.0.find::<ClothHandle>(cloth)?)
    }

    /// Each particle of a cloth: where it rests in its entity's space, and where it is in the world.
    pub fn rest_and_present(&mut self, cloth: &str) -> Result<Vec<(Vec3, Vec3)>, Diagnostic> {
        let surfaces = self.0.frame().surfaces.into_iter().flat_map(|surfaces| surfaces.list.clone());
        let rest = surfaces.filter(|it| *it.entity == *cloth).flat_map(|it| it.topology.rest_positions().to_vec());
        Ok(rest.zip(self.particles(cloth)?).map(|(rest, particle)| (rest, particle.position)).collect())
    }

    /// The mean of where a sheet's lowest row rests, and of where it is.
    pub fn hem(&mut self, cloth: &str) -> Result<(Vec3, Vec3), Diagnostic> {
        let mut points = self.rest_and_present(cloth)?;
        let lowest = points.iter().map(|(rest, _)| rest.y).fold(0.0, f32::min);
        points.retain(|(rest, _)| rest.y < 0.9999 * lowest);
        let (rest, present) =
            points.iter().fold(Default::default(), |sums: (Vec3, Vec3), it| (sums.0 + it.0, sums.1 + it.1));
        Ok((rest / points.len() as f32, present / points.len() as f32))
    }
}
