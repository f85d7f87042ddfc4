//! A camera that orbits a point. Screen positions here run from -1 to 1, with Y up; `aspect` is width over height.

use super::{Bounds, has_own_position};
use glam::{Mat4, Quat, Vec2, Vec3, vec2, vec4};
use halyard_physics::{LiveEntity, World};

/// The field of view of a camera that no scene has set. The tangent of half of it is 0.365.
const DEFAULT_FIELD_OF_VIEW: f32 = 40.104_2;
/// The share of the picture that framed things may fill.
const FILL: f32 = 0.86;
const MIN_DISTANCE: f32 = 0.02;
const MAX_DISTANCE: f32 = 1e6;
const MAX_PITCH: f32 = std::f32::consts::FRAC_PI_2;

#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(default)]
pub struct Camera {
    pub target: Vec3,
    /// Radians about Y. At 0 the camera looks from +Z.
    pub yaw: f32,
    /// Radians above the target.
    pub pitch: f32,
    pub distance: f32,
    /// Radians about the line of sight, anticlockwise as seen from behind the camera.
    pub roll: f32,
    /// Degrees from the top of the picture to the bottom.
    pub field_of_view: f32,
}

impl Default for Camera {
    fn default() -> Self {
        Self { target: Vec3::Y, yaw: 0.42, pitch: 0.23, distance: 8.0, roll: 0.0, field_of_view: DEFAULT_FIELD_OF_VIEW }
    }
}

impl Camera {
    /// How far the eye may be from the target, in metres.
    pub const DISTANCES: std::ops::RangeInclusive<f32> = MIN_DISTANCE..=MAX_DISTANCE;

    /// A three-quarter view of the whole scene.
    pub fn framing(world: &World, aspect: f32) -> Self {
        let mut camera = Self::default();
        camera.frame(world, world.entities.values(), aspect);
        camera
    }

    /// At `eye`, looking at `target`.
    pub fn look_at(eye: Vec3, target: Vec3) -> Self {
        let back = eye - target;
        let (yaw, pitch) = (libm::atan2f(back.x, back.z), libm::atan2f(back.y, libm::hypotf(back.x, back.z)));
        Self { target, yaw, pitch, distance: back.length().clamp(MIN_DISTANCE, MAX_DISTANCE), ..Self::default() }
    }

    /// Whether a picture can be drawn with it.
    pub fn is_usable(&self) -> bool {
        self.eye().is_finite()
            && Self::DISTANCES.contains(&self.distance)
            && (1.0..=170.0).contains(&self.field_of_view)
    }

    pub fn eye(&self) -> Vec3 {
        self.target + self.rotation() * Vec3::Z * self.distance
    }

    /// Moves, without turning, until `entities` fill the picture. Floors, lamps and cameras count only if alone.
    pub fn frame<'a>(&mut self, world: &World, entities: impl IntoIterator<Item = &'a LiveEntity>, aspect: f32) {
        let (mut parts, mut backdrops) = (Vec::new(), Vec::new());
        for entity in entities.into_iter().filter(|entity| entity.world_from_local.is_finite()) {
            let near = |reach| Bounds::around(entity.world_from_local.translation, Vec3::splat(reach));
            let is_backdrop = entity.spec.is_floor() || entity.spec.camera.is_some() || entity.spec.light.is_some();
            match Bounds::with_ends(world, entity) {
                Some(bounds) if entity.spec.is_floor() => backdrops.push(bounds),
                Some(bounds) => parts.push(bounds),
                None if is_backdrop => backdrops.push(near(2.0)),
                None => parts.extend(has_own_position(&entity.spec).then(|| near(0.25))),
            }
        }
        let parts = if parts.is_empty() { backdrops } else { parts };
        let Some(whole) = parts.iter().copied().reduce(Bounds::union) else { return };

        // Each side of the frustum is pushed in until it touches a corner; the camera is where opposite sides meet.
        let slope = self.half_extent(aspect) * FILL;
        let (mut high, mut low) = (Vec2::NEG_INFINITY, Vec2::INFINITY);
        let camera_from_world = self.rotation().inverse();
        for corner in parts.iter().flat_map(|part| part.corners()) {
            let in_view = camera_from_world * (corner - whole.center());
            high = high.max(in_view.truncate() + slope * in_view.z);
            low = low.min(in_view.truncate() - slope * in_view.z);
        }
        let target = whole.center() + self.rotation() * high.midpoint(low).extend(0.0);
        if target.is_finite() {
            self.target = target;
            self.distance = ((high - low) / (2.0 * slope)).max_element().clamp(MIN_DISTANCE, MAX_DISTANCE);
        }
    }

    pub fn orbit(&mut self, radians: Vec2) {
        self.yaw += radians.x;
        self.pitch = (self.pitch + radians.y).clamp(-MAX_PITCH, MAX_PITCH);
    }

    /// Slides the scene across the screen, so that what is at the target's depth moves by `shift`.
    pub fn pan(&mut self, shift: Vec2, aspect: f32) {
        self.target -= self.rotation() * (shift * self.half_extent(aspect) * self.distance).extend(0.0);
    }

    /// Turns about the eye, as a head does.
    pub fn look_around(&mut self, radians: Vec2) {
        let back = self.rotation() * Vec3::Z;
        self.orbit(radians);
        self.target += (back - self.rotation() * Vec3::Z) * self.distance;
    }

    /// Moves along the ray through a screen position, so that whatever is there stays there.
    pub fn zoom(&mut self, factor: f32, screen: Vec2, aspect: f32) {
        let distance = (self.distance / factor).clamp(MIN_DISTANCE, MAX_DISTANCE);
        self.target += self.rotation() * (screen * self.half_extent(aspect) * (self.distance - distance)).extend(0.0);
        self.distance = distance;
    }

    /// The rotation from camera space, in which it looks along -Z, to world space.
    pub fn rotation(&self) -> Quat {
        Quat::from_rotation_y(self.yaw) * Quat::from_rotation_x(-self.pitch) * Quat::from_rotation_z(self.roll)
    }

    /// A world position relative to the eye. It goes by way of the target, so precision is kept far from the origin.
    pub fn to_eye(&self, point: Vec3) -> Vec3 {
        (point - self.target) - self.rotation() * Vec3::Z * self.distance
    }

    /// Where a point in eye space appears, unless it is behind the camera.
    pub fn project(&self, from_eye: Vec3, aspect: f32) -> Option<Vec2> {
        let in_view = self.rotation().inverse() * from_eye;
        (-in_view.z > self.near()).then(|| in_view.truncate() / (self.half_extent(aspect) * -in_view.z))
    }

    /// The direction through a screen position, scaled to reach one metre in depth.
    pub fn ray(&self, screen: Vec2, aspect: f32) -> Vec3 {
        self.rotation() * (screen * self.half_extent(aspect)).extend(-1.0)
    }

    /// Depth is reversed, and reaches 0 at infinity.
    pub fn clip_from_eye(&self, aspect: f32) -> Mat4 {
        let zoom = self.half_extent(aspect).recip();
        let projection = Mat4::from_cols(
            vec4(zoom.x, 0.0, 0.0, 0.0),
            vec4(0.0, zoom.y, 0.0, 0.0),
            vec4(0.0, 0.0, 0.0, -1.0),
            vec4(0.0, 0.0, self.near(), 0.0),
        );
        projection * Mat4::from_quat(self.rotation().inverse())
    }

    /// Half the width and height of what is seen one metre ahead.
    pub fn half_extent(&self, aspect: f32) -> Vec2 {
        vec2(aspect, 1.0) * libm::tanf(self.field_of_view.to_radians() / 2.0)
    }

    fn near(&self) -> f32 {
        self.distance * 0.005
    }
}
