//! Compiles saved shaders on a worker thread, one job at a time, so that the simulation keeps running meanwhile.

use super::versions::Versions;
use halyard_core::sources::ShaderSources;
use halyard_core::{Diagnostic, parallel};
use halyard_scene::Sources;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, TryRecvError};
use std::thread::{self, JoinHandle};

pub type Prepare = dyn Fn(&Sources) -> Result<(), Diagnostic> + Send + Sync;
type CompileResult = Versions<ShaderSources>;

pub struct CompileWorker {
    prepare: Arc<Prepare>,
    job: Option<(JoinHandle<()>, Receiver<CompileResult>)>,
}

impl CompileWorker {
    pub fn new(prepare: Arc<Prepare>) -> Self {
        Self { prepare, job: None }
    }

    pub fn is_busy(&self) -> bool {
        self.job.is_some()
    }

    /// Calls `on_done` once the result is ready. Returns whether the thread started.
    pub fn start(
        &mut self,
        compile: impl FnOnce(&Prepare) -> CompileResult + Send + 'static,
        on_done: impl FnOnce() + Send + 'static,
    ) -> bool {
        let (prepare, (sender, result)) = (self.prepare.clone(), mpsc::channel());
        let builder = thread::Builder::new().name("shader reload".into()).stack_size(parallel::STACK_BYTES);
        let started = builder.spawn(move || {
            _ = sender.send(compile(&*prepare));
            on_done();
        });
        self.job = started.ok().map(|thread| (thread, result));
        self.is_busy()
    }

    pub fn take_result(&mut self) -> Option<CompileResult> {
        let received = self.job.as_ref()?.1.try_recv();
        if !matches!(received, Err(TryRecvError::Empty)) {
            self.job.take()?.0.join().unwrap_or_else(|cause| std::panic::resume_unwind(cause));
        }
        received.ok()
    }
}

impl Drop for CompileWorker {
    /// A process that ends while one of its threads is inside the driver may crash.
    fn drop(&mut self) {
        _ = self.job.take().map(|(thread, _)| thread.join());
    }
}
