//! Decodes PNG, JPEG and Radiance HDR. The format is detected from the contents, and the size in the header is checked
//! before any pixel is decoded.

use halyard_core::Diagnostic;
use halyard_geometry::image::{Image, MAX_BYTES, Pixels, check_size};
use image::codecs::hdr::HdrDecoder;
use image::{DynamicImage, ImageDecoder, ImageError, ImageFormat, ImageReader, Limits};
use std::io::Cursor;

const FORMATS: &str = "save it as a PNG, a JPEG or a Radiance .hdr";

pub fn decode(bytes: &[u8]) -> Result<Image, Diagnostic> {
    let mut decoder = open(bytes)?;
    check_size(decoder.dimensions(), decoder.color_type().bytes_per_pixel().max(4))?;
    // Cameras store photographs in sensor orientation, with an EXIF tag.
    let orientation = decoder.orientation();
    let mut image = DynamicImage::from_decoder(decoder).map_err(damaged)?;
    if let Ok(orientation) = orientation {
        image.apply_orientation(orientation);
    }
    let size = (image.width(), image.height());
    let pixels = match image {
        DynamicImage::ImageRgb32F(image) => Pixels::Radiance(image.into_raw().as_chunks().0.into()),
        image => Pixels::Bytes(image.into_rgba8().into_raw().as_chunks().0.into()),
    };
    Ok(Image { size, pixels, is_placeholder: false })
}

fn open(bytes: &[u8]) -> Result<Box<dyn ImageDecoder + '_>, Diagnostic> {
    if bytes.is_empty() {
        return Err(Diagnostic::error("the file is empty", "save it again"));
    }
    if bytes.starts_with(b"version https://git-lfs") {
        return Err(Diagnostic::error("this is a Git LFS pointer, not the image itself", "run `git lfs pull`"));
    }
    // The signature varies: `#?RADIANCE`, `#?RGBE` or the name of the program that wrote the file.
    if bytes.starts_with(b"#?") {
        return Ok(Box::new(HdrDecoder::new_nonstrict(bytes).map_err(damaged)?));
    }
    let format = match image::guess_format(bytes) {
        // The decoder would fill in the rest with grey.
        Ok(ImageFormat::Jpeg) if is_truncated(bytes) => {
            return Err(Diagnostic::error("the file is damaged: it is cut short", "export it again"));
        }
        Ok(format @ (ImageFormat::Png | ImageFormat::Jpeg)) => format,
        Ok(format) => return Err(Diagnostic::error(format!("{format:?} images cannot be read"), FORMATS)),
        Err(_) => return Err(Diagnostic::error("the file is damaged, or is not an image", FORMATS)),
    };
    if let (ImageFormat::Png, Some((&[width, height], _))) = (format, bytes.get(16..24).map(<[u8]>::as_chunks)) {
        check_size((u32::from_be_bytes(width), u32::from_be_bytes(height)), 4)?;
    }
    let (mut reader, mut limits) = (ImageReader::with_format(Cursor::new(bytes), format), Limits::no_limits());
    limits.max_alloc = Some(MAX_BYTES);
    reader.limits(limits);
    Ok(Box::new(reader.into_decoder().map_err(damaged)?))
}

/// Whether no end-of-image marker follows the first scan. A thumbnail's marker is skipped with its segment.
fn is_truncated(jpeg: &[u8]) -> bool {
    let mut rest = &jpeg[2..];
    while let &[0xff, marker, high, low, ..] = rest {
        let length = match marker {
            0xda => break,
            0xff => 1,
            _ => 2 + usize::from(u16::from_be_bytes([high, low])),
        };
        rest = rest.get(length..).unwrap_or_default();
    }
    !rest.windows(2).rev().any(|pair| pair == [0xff, 0xd9])
}

fn damaged(error: ImageError) -> Diagnostic {
    let why = error.to_string();
    Diagnostic::error(format!("the file is damaged: {}", why.trim_end()), "export it again")
}
