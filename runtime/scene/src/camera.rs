//! The fields of a scene's camera.

use halyard_core::spec;

spec! {
    #[derive(Copy)]
    #[serde(default)]
    pub struct CameraSpec {
        /// From the top of the picture to the bottom.
        field_of_view: f32 = 40.0 => unit("°"), valid(1.0..=170.0), slider(10.0, 120.0);
        /// A point in the world that it faces, whatever its rotation.
        look_at: Option<glam::Vec3> = None => place(), absent("along -Z");
    }
}
