//! Judges saved shaders on a thread of their own, one save at a time, so that play goes on while they are built.

use super::versions::Versions;
use halyard_core::sources::ShaderSources;
use halyard_core::{Diagnostic, parallel};
use halyard_scene::Sources;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, TryRecvError};
use std::thread::{self, JoinHandle};

pub type Prepare = dyn Fn(&Sources) -> Result<(), Diagnostic> + Send + Sync;
type Verdict = Versions<ShaderSources>;

pub struct Workshop {
    prepare: Arc<Prepare>,
    job: Option<(JoinHandle<()>, Receiver<Verdict>)>,
}

impl Workshop {
    pub fn new(prepare: Arc<Prepare>) -> Self {
        Self { prepare, job: None }
    }

    pub fn is_busy(&self) -> bool {
        self.job.is_some()
    }

    /// Calls `ring` once there is a verdict to take. Returns whether a thread could start.
    pub fn start(
        &mut self,
        judge: impl FnOnce(&Prepare) -> Verdict + Send + 'static,
        ring: impl FnOnce() + Send + 'static,
    ) -> bool {
        let (prepare, (sender, verdict)) = (self.prepare.clone(), mpsc::channel());
        let builder = thread::Builder::new().name("shader reload".into()).stack_size(parallel::STACK_BYTES);
        let started = builder.spawn(move || {
            _ = sender.send(judge(&*prepare));
            ring();
        });
        self.job = started.ok().map(|thread| (thread, verdict));
        self.is_busy()
    }

    pub fn take_verdict(&mut self) -> Option<Verdict> {
        let received = self.job.as_ref()?.1.try_recv();
        if !matches!(received, Err(TryRecvError::Empty)) {
            self.job.take()?.0.join().unwrap_or_else(|cause| std::panic::resume_unwind(cause));
        }
        received.ok()
    }
}

impl Drop for Workshop {
    /// A process that ends while one of its threads is inside the driver may crash.
    fn drop(&mut self) {
        _ = self.job.take().map(|(thread, _)| thread.join());
    }
}
