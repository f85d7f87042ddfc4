//! The fields of a scene's camera.

use halyard_core::spec;

spec! {
    #[derive(Copy)]
    #[serde(default)]
    pub struct CameraSpec {
        /// The vertical field of view.
        field_of_view: f32 = 40.0 => unit("°"), valid(1.0..=170.0), slider(10.0, 120.0);
        /// A world point that the camera faces, overriding its rotation.
        look_at: Option<glam::Vec3> = None => position(), absent("along -Z");
    }
}
