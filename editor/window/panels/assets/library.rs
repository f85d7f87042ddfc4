//! The assets that the browser knows of, and the cache of their previews. A preview is kept until one of the files that
//! it was made from changes.

use super::previews::{Asset, Job, Outcome, Preview, PreviewThread};
use crate::window::add_menu::loader::Loader;
use crate::window::engine::EngineState;
use egui::{Context, TextureHandle, TextureOptions};
use halyard_runtime::Gpu;
use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

/// The folder is listed again after this long, but only when the panel is drawn anyway.
const LISTING_SECONDS: f64 = 2.0;

pub struct Cached {
    pub texture: Option<TextureHandle>,
    pub preview: Preview,
}

pub struct Library {
    pub files: Vec<Asset>,
    /// False if the folder had too many entries to list.
    pub is_complete: bool,
    pub cache: BTreeMap<Asset, Cached>,
    /// Those that stay on show until they have been drawn again.
    outdated: BTreeSet<Asset>,
    gpu: Gpu,
    thread: Option<PreviewThread>,
    /// A document's generation and path.
    document: (u64, Option<PathBuf>),
    /// The document that the job under way is for.
    busy_with: Option<(u64, Option<PathBuf>)>,
    listed_at: f64,
}

impl Library {
    pub fn new(gpu: &Gpu) -> Self {
        let (files, cache, outdated, thread, document, busy_with) = Default::default();
        let (gpu, listed_at) = (gpu.clone(), f64::NEG_INFINITY);
        Self { files, is_complete: true, cache, outdated, gpu, thread, document, busy_with, listed_at }
    }

    /// Takes the result of the last job.
    pub fn collect(&mut self, context: &Context, state: &EngineState) {
        let document = (state.document.generation, state.document.path.clone());
        if self.document != document {
            (self.document, self.files, self.listed_at) = (document, Vec::new(), f64::NEG_INFINITY);
            self.cache.retain(|asset, _| matches!(asset, Asset::BuiltIn(_)));
        }
        let Some(outcome) = self.thread.as_ref().and_then(|thread| thread.outcomes.try_recv().ok()) else { return };
        match outcome {
            _ if self.busy_with.take().as_ref() != Some(&self.document) => {}
            Outcome::Listed { assets, is_complete, changed } => {
                (self.files, self.is_complete) = (assets, is_complete);
                self.outdated.extend(changed);
                self.listed_at = context.input(|input| input.time);
            }
            Outcome::Previewed(asset, mut preview) => {
                let texture = preview.image.take().map(|it| context.load_texture("asset", it, TextureOptions::LINEAR));
                self.outdated.remove(&asset);
                self.cache.insert(asset, Cached { texture, preview: *preview });
            }
        }
    }

    /// Starts a listing if one is due, or else the first of the `wanted` previews that is missing.
    pub fn request(&mut self, context: &Context, state: &EngineState, wanted: Vec<Asset>) {
        if self.busy_with.is_some() {
            return;
        }
        let job = if context.input(|input| input.time) > self.listed_at + LISTING_SECONDS {
            let scene_file = state.document.path.as_ref().and_then(|path| path.file_name());
            Some(Job::List(scene_file.map(|name| name.to_string_lossy().into())))
        } else {
            wanted.into_iter().find(|it| !self.cache.contains_key(it) || self.outdated.contains(it)).map(Job::Preview)
        };
        if let Some(job) = job {
            let thread = self.thread.get_or_insert_with(|| PreviewThread::start(&self.gpu, context));
            thread.send(job, Loader::of_scene(state));
            self.busy_with = Some(self.document.clone());
        }
    }
}
