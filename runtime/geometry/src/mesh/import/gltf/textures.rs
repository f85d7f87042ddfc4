//! Reads a glTF texture reference: its image, sampler, UV set and UV transform.

use super::container::{self, Buffers};
use super::schema::{Document, Integer, item};
use crate::mesh::import::{ImportLog, Read, damaged, image_beside, is_absolute};
use crate::mesh::{Filter, Sampler, Wrap};
use glam::{DAffine2, DVec2};
use halyard_core::Diagnostic;
use percent_encoding::percent_decode_str;
use serde_json::Value;
use std::sync::Arc;

#[derive(Clone, Copy, Default, PartialEq)]
pub struct UvMapping {
    /// The `n` of `TEXCOORD_n`.
    pub set: Integer,
    pub is_textured: bool,
    transform: Option<DAffine2>,
}

impl UvMapping {
    fn of(info: &Value) -> Self {
        let extension = &info["extensions"]["KHR_texture_transform"];
        let vector =
            |key: &str, default| DVec2::from([0, 1].map(|axis| extension[key][axis].as_f64().unwrap_or(default)));
        // The rotation is anticlockwise as the image is seen, and v runs down.
        let (sine, cosine) = libm::sincos(extension["rotation"].as_f64().unwrap_or(0.0));
        let (scale, offset) = (vector("scale", 1.0), vector("offset", 0.0));
        let transform =
            DAffine2::from_cols(DVec2::new(cosine, -sine) * scale.x, DVec2::new(sine, cosine) * scale.y, offset);
        let set = Integer::of(&extension["texCoord"]).or(Integer::of(&info["texCoord"])).unwrap_or_default();
        Self { set, is_textured: true, transform: Some(transform).filter(|it| *it != DAffine2::IDENTITY) }
    }

    pub fn apply(&self, uv: DVec2) -> DVec2 {
        self.transform.map_or(uv, |transform| transform.transform_point2(uv))
    }
}

pub struct Texture {
    /// Relative to the scene's folder.
    pub image: String,
    pub sampler: Sampler,
    pub mapping: UvMapping,
}

impl Texture {
    /// `info` is the material's `textureInfo`. `path` is the glTF file, relative to the scene's folder.
    pub fn of(document: &Document, info: &Value, path: &str, log: &mut ImportLog) -> Option<Self> {
        let index = Integer::of(&info["index"])?;
        let texture = &document.textures[index.index()];
        // A texture that needs an extension, such as WebP or KTX2, has no `source`.
        let Some(image) = Integer::of(&texture["source"]) else {
            let cause = format!("texture {index} has no PNG or JPEG image, and is left out");
            log.warn(Diagnostic::warning(cause, "export the mesh again with PNG or JPEG textures"));
            return None;
        };
        let uri = document.images[image.index()]["uri"].as_str().map(|uri| percent_decode_str(uri).decode_utf8_lossy());
        let image = match uri.filter(|uri| !is_absolute(uri)) {
            Some(uri) => image_beside(path, &uri).map_err(|problem| log.warn(problem)).ok()?,
            None => format!("{path}#{image}"),
        };
        let sampler = Integer::of(&texture["sampler"]).map(|index| sampler(&document.samplers[index.index()]));
        Some(Self { image, sampler: sampler.unwrap_or_default(), mapping: UvMapping::of(info) })
    }
}

/// The codes are OpenGL enums.
fn sampler(written: &Value) -> Sampler {
    let code = |key: &str| Integer::of(&written[key]).unwrap_or_default().0;
    let wrap = |key| match code(key) {
        33071 => Wrap::Clamp,
        33648 => Wrap::Mirror,
        _ => Wrap::Repeat,
    };
    let (min, mipmap) = match code("minFilter") {
        9728 => (Filter::Nearest, None),
        9729 => (Filter::Linear, None),
        9984 => (Filter::Nearest, Some(Filter::Nearest)),
        9985 => (Filter::Linear, Some(Filter::Nearest)),
        9986 => (Filter::Nearest, Some(Filter::Linear)),
        _ => (Filter::Linear, Some(Filter::Linear)),
    };
    let mag = if code("magFilter") == 9728 { Filter::Nearest } else { Filter::Linear };
    Sampler { wrap: ["wrapS", "wrapT"].map(wrap), mag, min, mipmap }
}

/// The bytes of one of the images of the glTF file `path`.
pub fn embedded_image(path: &str, number: usize, read: &mut Read) -> Result<Arc<[u8]>, Diagnostic> {
    let bytes = read(path)?;
    let (document, binary_chunk) = container::open(bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes))?;
    let image = item(document.images.as_array().map_or(&[][..], Vec::as_slice), Integer(number as u64), "image")?;
    if let Some(uri) = image["uri"].as_str() {
        if !uri.starts_with("data:") {
            image_beside(path, &percent_decode_str(uri).decode_utf8_lossy())?;
        }
        return container::fetch("image", uri, path, read);
    }
    let view = Integer::of(&image["bufferView"]);
    let view = view.ok_or_else(|| damaged("the image has neither a URI nor a buffer view"))?;
    Buffers::new(&document, binary_chunk, path, read).view(view).map(Arc::from)
}
