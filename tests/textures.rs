//! Image files as assets: what is read, what is refused, and how they reload and travel.

mod canvas;
pub mod gltf;
mod travel;

use crate::commands::Folder;
use crate::editor::Rig;
use crate::harness::gpu;
use glam::Vec3;
use halyard_editor::window::add_menu;
use halyard_editor::window::context::EditorContext;
use halyard_editor::window::engine::Command;
use halyard_runtime::geometry::image::{Image, Pixels};
use halyard_runtime::physics::World;
use halyard_runtime::simulation::session::Session;
use halyard_runtime::texture::WorldImages;
use halyard_runtime::{Diagnostic, Project};
use image::{DynamicImage, ImageBuffer, ImageFormat, Luma, Rgb, Rgba};
use std::fs;
use std::io::Cursor;
use std::sync::Arc;

const RED: [u8; 4] = [255, 0, 0, 255];
const GREEN: [u8; 4] = [0, 255, 0, 255];
const BLUE: [u8; 4] = [0, 0, 255, 255];

fn encode(image: impl Into<DynamicImage>, format: ImageFormat) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    image.into().write_to(&mut bytes, format).unwrap();
    bytes.into_inner()
}

fn png(color: [u8; 4]) -> Vec<u8> {
    encode(ImageBuffer::from_pixel(4, 2, Rgba(color)), ImageFormat::Png)
}

fn pixel(image: &Image, x: u32, y: u32) -> [u8; 4] {
    let Pixels::Bytes(pixels) = &image.pixels else { panic!("the image is HDR") };
    pixels[(y * image.size.0 + x) as usize]
}

/// The texture is named on line 3.
fn wearing(texture: &str) -> String {
    format!(
        "(entities: [(name: \"ball\", body: Dynamic, collider: (shape: Sphere(radius: 1)))],\n\
         materials: {{ \"ball\": (\nbase_color_texture: \"{texture}\") }})"
    )
}

fn world_of(project: &Project) -> World {
    World { assets: project.sources().assets.into(), ..World::default() }
}

struct Studio {
    folder: Folder,
    project: Project,
}

impl Studio {
    fn new(scene: &str, files: &[(&str, &[u8])]) -> Self {
        let folder = Folder::with_script("");
        folder.write("scene.ron", scene);
        for (name, bytes) in files {
            fs::create_dir_all(folder.path(name).parent().unwrap()).unwrap();
            folder.write(name, bytes);
        }
        let project = Project::open(folder.path("scene.ron")).unwrap();
        Self { folder, project }
    }

    /// Returns how many files were reloaded.
    fn save(&mut self, name: &str, contents: impl AsRef<[u8]>) -> usize {
        self.folder.write(name, contents);
        self.project.poll(|_| Ok(())).len()
    }

    fn image(&self, name: &str) -> Arc<Image> {
        world_of(&self.project).image(name)
    }

    #[track_caller]
    fn clean(&self, name: &str) -> Arc<Image> {
        assert_eq!(self.project.problems(), []);
        self.image(name)
    }

    /// The one problem, which must be at this line of a file with this name.
    #[track_caller]
    fn warning(&self, file: &str, line: usize, phrase: &str) -> Diagnostic {
        let [problem] = &self.project.problems()[..] else { panic!("{:?}", self.project.problems()) };
        let is_placed = problem.place().is_some_and(|place| place.contains(&format!("{file}:{line}:")));
        assert!(!problem.is_error() && is_placed && problem.to_string().contains(phrase), "{problem}");
        problem.clone()
    }
}

#[test]
fn images_are_read_by_their_contents_whatever_their_depth_or_name() {
    let deep = encode(ImageBuffer::from_pixel(4, 2, Rgb([0xffff_u16, 0x8080, 0])), ImageFormat::Png);
    let grey = encode(ImageBuffer::from_pixel(4, 2, Luma([90_u8])), ImageFormat::Png);
    let photo = encode(ImageBuffer::from_pixel(4, 2, Rgb([200_u8, 100, 50])), ImageFormat::Jpeg);
    for (name, bytes, expected) in [
        ("deep.png", &deep, [255, 128, 0, 255]),
        ("grey.PNG", &grey, [90, 90, 90, 255]),
        ("photo.JPG", &photo, [200, 100, 50, 255]),
        ("photo.png", &photo, [200, 100, 50, 255]),
        ("clear.jpg", &png([9, 80, 7, 6]), [9, 80, 7, 6]),
    ] {
        let image = Studio::new(&wearing(&format!("./{name}")), &[(name, bytes)]).clean(&format!("./{name}"));
        let is_near = pixel(&image, 3, 1).iter().zip(expected).all(|(found, expected)| found.abs_diff(expected) <= 3);
        assert!(image.size == (4, 2) && is_near, "{name}: {image:?}");
    }
    let sky = encode(ImageBuffer::from_pixel(4, 2, Rgb([8.0_f32, 2.0, 0.5])), ImageFormat::Hdr);
    let image = Studio::new(r#"(sky: (image: "sky.hdr"))"#, &[("sky.hdr", &sky)]).clean("sky.hdr");
    assert_eq!(image.pixels, Pixels::Radiance(vec![[8.0, 2.0, 0.5]; 8]));
}

#[test]
fn missing_image_is_a_placeholder_and_a_warning_until_it_is_made() {
    let mut studio = Studio::new(&wearing("bark.png"), &[]);
    studio.warning("scene.ron", 3, "no such file");
    assert!(studio.image("bark.png").is_placeholder);
    studio.folder.write("barks.png", png(RED));
    let checked = studio.folder.expect_without_gpu(0, "check scene.ron").errors;
    assert!(checked.contains("did you mean \"barks.png\""), "{checked}");
    assert!(checked.contains("scene.ron:3:") && checked.contains("bark.png"), "{checked}");
    studio.save("bark.png", &png(RED)[..40]);
    studio.warning("scene.ron", 3, "damaged");
    assert_eq!(studio.save("bark.png", png(RED)), 1);
    assert_eq!(pixel(&studio.clean("bark.png"), 0, 0), RED);
}

#[test]
fn damaged_and_oversized_images_say_why_and_stay_out_of_replays() {
    let mut vast = png(RED);
    vast[16..20].copy_from_slice(&16_385_u32.to_be_bytes());
    let photo = encode(ImageBuffer::from_fn(32, 32, |x, y| Rgb([(x * y) as u8; 3])), ImageFormat::Jpeg);
    for (bytes, phrase) in [
        (&vast[..], "limit of 16384"),
        (b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 16000 +X 16000\n", "limit of 2 GB"),
        (&photo[..photo.len() - 30], "cut short"),
        (b"", "empty"),
        (b"GIF89a and so on", "save it as a PNG"),
        (b"a private note", "not an image"),
    ] {
        let studio = Studio::new(&wearing("it.png"), &[("it.png", bytes)]);
        studio.warning("scene.ron", 3, phrase);
        assert!(studio.image("it.png").is_placeholder && studio.project.sources().assets.is_empty());
    }
}

#[test]
fn bad_save_keeps_the_last_good_picture_and_the_same_bytes_are_not_decoded_again() {
    let mut studio = Studio::new(&wearing("kept.png"), &[("kept.png", &png(RED))]);
    let first = studio.clean("kept.png");
    for harmless in [Vec::new(), png(RED)] {
        assert_eq!(studio.save("kept.png", harmless), 0);
        assert!(Arc::ptr_eq(&first, &studio.clean("kept.png")));
    }
    assert_eq!(studio.save("kept.png", &png(GREEN)[..45]), 0);
    studio.warning("scene.ron", 3, "last good version");
    assert!(Arc::ptr_eq(&first, &studio.image("kept.png")));
    studio.save("kept.png", png(GREEN));
    assert_eq!(pixel(&studio.clean("kept.png"), 0, 0), GREEN);
}

#[test]
fn reloads_change_no_hash_and_snapshots_keep_no_old_pixels() {
    let mut studio = Studio::new(&wearing("often.png"), &[("often.png", &png(RED))]);
    let [mut session, mut control] = [(); 2].map(|()| Session::new(gpu(), studio.project.sources()).unwrap());
    let mut history = Vec::new();
    for level in 0..6 {
        studio.folder.write("often.png", png([level, 0, 0, 255]));
        studio.project.poll(|input| session.apply(input));
        assert_eq!(session.step().unwrap().hash, control.step().unwrap().hash);
        let image = session.simulation().world().image("often.png");
        assert_eq!(pixel(&image, 0, 0)[0], level);
        history.push((session.simulation().snapshot().unwrap(), Arc::downgrade(&image)));
    }
    assert!(history[..4].iter().all(|(_, image)| image.upgrade().is_none()));
    session.simulation_mut().restore(&history[1].0).unwrap();
    assert_eq!(pixel(&session.simulation().world().image("often.png"), 0, 0)[0], 1);
}

#[test]
fn dropped_images_go_to_the_selection_or_the_sky_in_one_undo_step_each() {
    let folder = tempfile::TempDir::new().unwrap();
    fs::write(folder.path().join("scene.ron"), r#"(entities: [(name: "floor", collider: (shape: Plane))])"#).unwrap();
    let files = ["tiles.PNG", "tiles_nor_gl_2k.png", "dusk.hdr"];
    files.iter().for_each(|name| fs::write(folder.path().join(name), png(RED)).unwrap());
    let mut rig = Rig::in_folder(folder);
    rig.select(&["floor"]);
    for file in files {
        let (state, path, editor) = (rig.state(), rig.path().with_file_name(file), rig.editor());
        let (selection, engine) = (&mut editor.selection, &mut editor.engine);
        add_menu::add_file(
            &mut EditorContext { state: &state, selection, hidden: &mut Default::default(), engine },
            &path,
            Vec3::ZERO,
        );
        rig.settle();
    }
    let settings = rig.state().document.scene.settings.clone();
    let floor = &settings.materials["floor"];
    let given = [&floor.base_color_texture, &floor.normal_texture, &settings.sky.image];
    assert_eq!(given.map(Option::as_deref), files.map(Some));
    assert_eq!(pixel(&rig.state().frame.world.image("tiles.PNG"), 0, 0), RED);
    for _ in files {
        assert!(rig.state().document.modified);
        rig.send(Command::Undo);
    }
    assert!(!rig.state().document.modified);
}
