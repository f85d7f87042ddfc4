//! A camera that orbits a point. Screen positions here run from -1 to 1, with Y up; `aspect` is width over height.
//!
//! An orthographic camera shows, at every depth, what a perspective one shows at the depth of its target. Its eye is
//! still the origin of eye space, but it also sees what is behind the eye, so zooming in does not cut into the scene.

use super::{Bounds, has_own_position};
use glam::{DVec3, Mat4, Quat, Vec2, Vec3, Vec4, vec2, vec4};
use halyard_physics::{LiveEntity, World};

/// The field of view of a camera that no scene has set. The tangent of half of it is 0.365.
const DEFAULT_FIELD_OF_VIEW: f32 = 40.104_2;
/// The share of the picture that framed things may fill.
const FILL: f32 = 0.86;
const MIN_DISTANCE: f32 = 0.02;
const MAX_DISTANCE: f32 = 1e6;
const MAX_PITCH: f32 = std::f32::consts::FRAC_PI_2;
/// How far behind its eye an orthographic view begins: at least this many metres, and this many camera distances.
const MIN_SETBACK: f32 = 200.0;
const SETBACK_DISTANCES: f32 = 8.0;
/// The depth of an orthographic view, in setbacks.
const ORTHOGRAPHIC_DEPTH: f32 = 4.0;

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
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_orthographic: bool,
}

impl Default for Camera {
    fn default() -> Self {
        Self {
            target: Vec3::Y,
            yaw: 0.42,
            pitch: 0.23,
            distance: 8.0,
            roll: 0.0,
            field_of_view: DEFAULT_FIELD_OF_VIEW,
            is_orthographic: false,
        }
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

    /// As [`Self::eye`], with the precision to place things in eye space far from the origin.
    pub fn precise_eye(&self) -> DVec3 {
        self.target.as_dvec3() - self.to_eye(self.target).as_dvec3()
    }

    /// The direction in which it looks.
    pub fn forward(&self) -> Vec3 {
        self.rotation() * Vec3::NEG_Z
    }

    /// The side that it looks from, such as +Y from the top, if the picture's edges lie along the world's axes too.
    pub fn aligned_side(&self) -> Option<Vec3> {
        let [right, back] = [Vec3::X, Vec3::Z].map(|axis| self.rotation() * axis);
        [right, back].iter().all(|axis| axis.abs_diff_eq(axis.round(), 1e-4)).then(|| back.round())
    }

    /// The metres between the lines of the grid behind a level orthographic view along an axis. Other views have none.
    pub fn grid_spacing(&self) -> Option<f32> {
        let height = 2.0 * self.half_extent(1.0).y * self.distance;
        let is_ruled = self.is_orthographic && self.aligned_side().is_some_and(|side| side.y == 0.0);
        is_ruled.then(|| libm::exp10f(libm::log10f(height / 3.0).floor()))
    }

    /// Moves, without turning, until `entities` fill the picture. Floors, lamps, cameras, invisible colliders and
    /// characters' joints count only if alone.
    pub fn frame<'a>(&mut self, world: &World, entities: impl IntoIterator<Item = &'a LiveEntity>, aspect: f32) {
        let (mut parts, mut backdrops) = (Vec::new(), Vec::new());
        for entity in entities.into_iter().filter(|entity| entity.world_from_local.is_finite()) {
            let near = |reach| Bounds::around(entity.world_from_local.translation, Vec3::splat(reach));
            let is_backdrop = entity.spec.is_floor() || entity.spec.camera.is_some() || entity.spec.light.is_some();
            match Bounds::with_ends(world, entity) {
                Some(bounds) if entity.spec.is_floor() || entity.spec.is_invisible() => backdrops.push(bounds),
                Some(bounds) => parts.push(bounds),
                None if is_backdrop => backdrops.push(near(2.0)),
                None if super::PosedCharacter::containing(world, &entity.spec.name).is_some() => {
                    backdrops.push(near(0.25))
                }
                None => parts.extend(has_own_position(&entity.spec).then(|| near(0.25))),
            }
        }
        let parts = if parts.is_empty() { backdrops } else { parts };
        let Some(whole) = parts.iter().copied().reduce(Bounds::union) else { return };

        // Each side of the frustum is pushed in until it touches a corner; the camera is where opposite sides meet.
        let slope = self.half_extent(aspect) * FILL;
        let spread = if self.is_orthographic { Vec2::ZERO } else { slope };
        let (mut high, mut low) = (Vec2::NEG_INFINITY, Vec2::INFINITY);
        let camera_from_world = self.rotation().inverse();
        for corner in parts.iter().flat_map(|part| part.corners()) {
            let in_view = camera_from_world * (corner - whole.center());
            high = high.max(in_view.truncate() + spread * in_view.z);
            low = low.min(in_view.truncate() - spread * in_view.z);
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
        let half_size = self.half_extent(aspect) * self.apparent_depth(-in_view.z);
        (-in_view.z > self.near()).then(|| in_view.truncate() / half_size)
    }

    /// What the size on screen of something `depth` ahead of the eye is inversely proportional to.
    pub fn apparent_depth(&self, depth: f32) -> f32 {
        if self.is_orthographic { self.distance } else { depth }
    }

    /// The direction through a screen position, scaled to reach one metre in depth.
    pub fn ray(&self, screen: Vec2, aspect: f32) -> Vec3 {
        let slope = if self.is_orthographic { Vec2::ZERO } else { screen * self.half_extent(aspect) };
        self.rotation() * slope.extend(-1.0)
    }

    /// The point in eye space that appears at a screen position and is `depth` ahead of the eye.
    pub fn unproject(&self, screen: Vec2, depth: f32, aspect: f32) -> Vec3 {
        self.rotation() * (screen * self.half_extent(aspect) * self.apparent_depth(depth)).extend(-depth)
    }

    /// How far behind the eye rays start. It is 0 in perspective.
    pub fn setback(&self) -> f32 {
        if self.is_orthographic { (SETBACK_DISTANCES * self.distance).max(MIN_SETBACK) } else { 0.0 }
    }

    /// Depth is reversed. In perspective it reaches 0 at infinity.
    pub fn clip_from_eye(&self, aspect: f32) -> Mat4 {
        let zoom = (self.half_extent(aspect) * self.apparent_depth(1.0)).recip();
        let (z_axis, w_axis) = if self.is_orthographic {
            let range = ORTHOGRAPHIC_DEPTH * self.setback();
            (vec4(0.0, 0.0, 1.0 / range, 0.0), vec4(0.0, 0.0, 1.0 - self.setback() / range, 1.0))
        } else {
            (vec4(0.0, 0.0, 0.0, -1.0), vec4(0.0, 0.0, self.near(), 0.0))
        };
        let projection = Mat4::from_cols(Vec4::X * zoom.x, Vec4::Y * zoom.y, z_axis, w_axis);
        projection * Mat4::from_quat(self.rotation().inverse())
    }

    /// Half the width and height of what is seen at an [apparent depth](Self::apparent_depth) of one metre.
    pub fn half_extent(&self, aspect: f32) -> Vec2 {
        vec2(aspect, 1.0) * libm::tanf(self.field_of_view.to_radians() / 2.0)
    }

    fn near(&self) -> f32 {
        if self.is_orthographic { -self.setback() } else { self.distance * 0.005 }
    }
}
