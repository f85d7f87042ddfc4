//! Error scopes that catch wgpu errors before they reach the device's handler.

use super::Gpu;
use halyard_core::Diagnostic;

/// One error scope of each kind.
pub struct ErrorScopes(Vec<wgpu::ErrorScopeGuard>);

impl ErrorScopes {
    pub fn open(device: &wgpu::Device) -> Self {
        use wgpu::ErrorFilter::{Internal, OutOfMemory, Validation};
        Self([OutOfMemory, Internal, Validation].map(|filter| device.push_error_scope(filter)).into())
    }

    /// Pops the scopes, and returns the most severe error on one line.
    pub fn close(&mut self) -> Option<String> {
        let errors: Vec<_> = self.0.drain(..).rev().filter_map(|scope| pollster::block_on(scope.pop())).collect();
        errors.last().map(|error| error.to_string().split_whitespace().collect::<Vec<_>>().join(" "))
    }
}

/// Records any error that its scopes catch as a failure of its `Gpu`. See [`Gpu::error_guard`].
pub struct ErrorGuard {
    pub(super) scopes: ErrorScopes,
    pub(super) gpu: Gpu,
}

impl ErrorGuard {
    /// Closes the scopes. Fails if the GPU has failed, now or earlier.
    pub fn finish(mut self) -> Result<(), Diagnostic> {
        self.close();
        self.gpu.health()
    }

    fn close(&mut self) {
        self.scopes.close().into_iter().for_each(|reason| self.gpu.fail(reason));
    }
}

impl Drop for ErrorGuard {
    fn drop(&mut self) {
        self.close();
    }
}
