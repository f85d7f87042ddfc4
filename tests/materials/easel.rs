//! One set of pictures and one run of each subject, which the tests paint with different materials.

use crate::harness::{PerGpu, Run, parse, renderer, sources};
use glam::{Vec3, vec3};
use halyard_runtime::physics::Frame;
use halyard_runtime::render::DrawOptions;
use halyard_runtime::scene::assets::Asset;
use halyard_runtime::simulation::view::Camera;
use image::{ImageFormat, Rgba, RgbaImage};
use std::io::Cursor;
use std::sync::Arc;

pub const SIDE: u32 = 64;
/// Of the cloth and of the box's front, which are both 2 m square and face +Z.
pub const MIDDLE: Vec3 = vec3(0.0, 2.0, 0.0);
pub const SQUARES: [&str; 2] = ["cloth", "box"];
pub const RED: [u8; 4] = [200, 0, 0, 255];
pub const GREEN: [u8; 4] = [0, 200, 0, 255];
pub const BLUE: [u8; 4] = [0, 0, 200, 255];
pub const YELLOW: [u8; 4] = [200, 200, 0, 255];

const SCENE: &str = r#"Scene(air_density: 0, gravity: (0, 0, 0), entities: [
    (name: "cloth", position: (0, 3, 0), cloth: (columns: 4, rows: 4, width: 2, height: 2, colliders: [])),
    (name: "box", position: (0, 2, -0.01), collider: (shape: Box(size: (2, 2, 0.02)))),
    (name: "pane", position: (0, 2, 0.5), collider: (shape: Box(size: (2, 2, 0.02)))),
    (name: "ball", position: (0, 2, 0), collider: (shape: Sphere(radius: 1))),
    (name: "pill", position: (0, 2, 0), collider: (shape: Capsule(radius: 0.8, height: 2.4))),
    (name: "drum", position: (0, 2, 0), collider: (shape: Cylinder(radius: 1, height: 2))),
    (name: "jelly", position: (0, 2, 0), soft_body: (shape: Sphere(radius: 1), cell_size: 0.7, colliders: [])),
    (name: "hook", position: (-1.25, 2, 0)), (name: "eye", position: (1.25, 2, 0)),
    (name: "rope", rope: (from: (entity: "hook"), to: (entity: "eye"), area: 0.5)),
    (name: "land", terrain: (size: 4, resolution: 9, height: 0.1, wavelength: 2, craters: 9, crater_radius: 0.4, fade: 0.5)),
    (name: "floor", collider: (shape: Plane)),
])"#;

pub fn png(size: (u32, u32), texel: impl Fn(u32, u32) -> [u8; 4]) -> Asset {
    let mut file = Cursor::new(Vec::new());
    RgbaImage::from_fn(size.0, size.1, |x, y| Rgba(texel(x, y))).write_to(&mut file, ImageFormat::Png).unwrap();
    Asset::new(file.into_inner())
}

fn pictures() -> Vec<(&'static str, Asset)> {
    let flat = |texel| png((2, 2), move |_, _| texel);
    vec![
        ("quarters.png", png((32, 32), |x, y| [[RED, GREEN], [BLUE, YELLOW]][y as usize / 16][x as usize / 16])),
        ("tan.png", flat([0xc0, 0x80, 0x40, 255])),
        ("black.png", flat([0, 0, 0, 255])),
        // 102 and 153 are 0.4 and 0.6.
        ("finish.png", flat([0, 102, 153, 255])),
        ("half_clear.png", flat([255, 255, 255, 102])),
        ("level.png", flat([128, 128, 255, 255])),
        ("left.png", flat([52, 128, 230, 255])),
        ("right.png", flat([204, 128, 230, 255])),
        ("up.png", flat([128, 204, 230, 255])),
        ("down.png", flat([128, 52, 230, 255])),
        ("checks.png", png((250, 250), |x, y| if (x + y) % 2 == 0 { [255; 4] } else { [0, 0, 0, 255] })),
        ("left_half.png", png((16, 16), |x, _| if x < 8 { RED } else { [0, 255, 0, 0] })),
        ("net.png", png((256, 256), |x, _| if x % 4 == 0 { RED } else { [0; 4] })),
    ]
}

#[derive(Clone)]
pub struct Easel {
    pub frame: Frame,
    pub shot: DrawOptions,
}

/// These entities alone, each with these fields of a material, seen from +Z.
pub fn showing(subjects: &[(&str, &str)]) -> Easel {
    static FRAME: PerGpu<Frame> = PerGpu::new();
    let frame = FRAME.get(|| {
        let mut sources = sources(SCENE, "");
        sources.assets.extend(pictures().into_iter().map(|(name, file)| (name.into(), file)));
        Run::of(sources).simulation.frame()
    });
    let mut easel = Easel::of(frame.clone());
    let listed: Vec<_> = subjects.iter().map(|(name, fields)| format!("\"{name}\": ({fields})")).collect();
    let world = Arc::make_mut(&mut easel.frame.world);
    let materials = parse(&format!("Scene(materials: {{{}}})", listed.join(", "))).settings.materials;
    easel.shot.hidden = world.entities.keys().filter(|name| !materials.contains_key(&***name)).cloned().collect();
    Arc::make_mut(&mut world.settings).materials = materials;
    easel
}

impl Easel {
    pub fn of(frame: Frame) -> Self {
        let mut camera = Camera::look_at(MIDDLE + Vec3::Z, MIDDLE);
        camera.distance = 4.0;
        Self { frame, shot: DrawOptions::new(camera, (SIDE, SIDE)) }
    }

    pub fn seen_from(mut self, eye: Vec3, target: Vec3) -> Self {
        self.shot.camera = Camera::look_at(eye, target);
        self
    }

    pub fn behind(self) -> Self {
        self.seen_from(MIDDLE - Vec3::Z * 4.0, MIDDLE)
    }

    pub fn draw(self) -> Picture {
        let pixels = renderer().pixels(&self.frame, &self.shot).unwrap();
        Picture { pixels, easel: self }
    }
}

pub struct Picture {
    pub easel: Easel,
    pub pixels: Vec<u8>,
}

impl Picture {
    pub fn pixel_of(&self, point: Vec3) -> (u32, u32) {
        let camera = &self.easel.shot.camera;
        let screen = camera.project(camera.to_eye(point), 1.0).unwrap() * SIDE as f32 / 2.0;
        ((SIDE as f32 / 2.0 + screen.x) as u32, (SIDE as f32 / 2.0 - screen.y) as u32)
    }

    pub fn color(&self, (x, y): (u32, u32)) -> [i32; 3] {
        std::array::from_fn(|channel| self.pixels[(y * SIDE + x) as usize * 4 + channel].into())
    }

    pub fn at(&self, point: Vec3) -> [i32; 3] {
        self.color(self.pixel_of(point))
    }

    /// Metres right and up from the middle.
    pub fn on_square(&self, x: f32, y: f32) -> [i32; 3] {
        self.at(MIDDLE + vec3(x, y, 0.0))
    }

    pub fn picked(&self, point: Vec3) -> Option<String> {
        let pick = renderer().pick(&self.easel.frame, &self.easel.shot, self.pixel_of(point));
        pick.wait().unwrap().map(|hit| hit.entity.to_string())
    }

    /// The most that any channel of any pixel differs.
    pub fn difference(&self, other: &Self) -> u8 {
        self.pixels.iter().zip(&other.pixels).map(|(a, b)| a.abs_diff(*b)).max().unwrap()
    }
}

/// Which of the four test colours this is, however it is lit.
pub fn hue(color: [i32; 3]) -> Option<[u8; 4]> {
    let brightest = color.into_iter().max().filter(|&most| most > 40)?;
    let strong = color.map(|channel| 3 * channel > 2 * brightest);
    [RED, GREEN, BLUE, YELLOW].into_iter().find(|known| strong == [0, 1, 2].map(|channel| known[channel] > 0))
}
