//! Catches wgpu's errors before they reach the device's own handler.

use super::Gpu;
use halyard_core::Diagnostic;

/// One error scope of each kind.
pub struct Scopes(Vec<wgpu::ErrorScopeGuard>);

impl Scopes {
    pub fn open(device: &wgpu::Device) -> Self {
        use wgpu::ErrorFilter::{Internal, OutOfMemory, Validation};
        Self([OutOfMemory, Internal, Validation].map(|filter| device.push_error_scope(filter)).into())
    }

    /// The gravest complaint, on one line.
    pub fn close(&mut self) -> Option<String> {
        let errors: Vec<_> = self.0.drain(..).rev().filter_map(|scope| pollster::block_on(scope.pop())).collect();
        errors.last().map(|error| error.to_string().split_whitespace().collect::<Vec<_>>().join(" "))
    }
}

/// What its scopes catch becomes the failure of its `Gpu`.
pub struct Shield {
    pub(super) scopes: Scopes,
    pub(super) gpu: Gpu,
}

impl Shield {
    /// Fails if the GPU has, now or earlier.
    pub fn lower(mut self) -> Result<(), Diagnostic> {
        self.close();
        self.gpu.health()
    }

    fn close(&mut self) {
        self.scopes.close().into_iter().for_each(|reason| self.gpu.fail(reason));
    }
}

impl Drop for Shield {
    fn drop(&mut self) {
        self.close();
    }
}
