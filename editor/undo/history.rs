//! Undo history as snapshots of the whole scene. Snapshots share unchanged entities, so a step is small and undo
//! restores exact values.

use halyard_runtime::scene::Scene;
use std::collections::VecDeque;
use std::sync::Arc;

const MAX_STEPS: usize = 1000;

/// The scene that undoing or redoing a change restores.
pub struct Step {
    pub label: String,
    pub scene: Arc<Scene>,
}

#[derive(Default)]
pub struct History {
    pub done: VecDeque<Step>,
    pub undone: Vec<Step>,
    /// The id and the starting scene of the gesture in progress.
    pub open: Option<(u64, Step)>,
}

impl History {
    /// Records a change from `before` to `after`. Changes with the same `gesture` merge into one step.
    pub fn record(&mut self, label: &str, gesture: Option<u64>, before: Arc<Scene>, after: &Scene) {
        if gesture.is_some() && gesture == self.open.as_ref().map(|open| open.0) {
            return;
        }
        self.close(&before);
        self.open = Some((gesture.unwrap_or_default(), Step { label: label.into(), scene: before }));
        if gesture.is_none() {
            self.close(after);
        }
    }

    /// Ends the open gesture at `scene`. If nothing changed, no step is added and the redo stack is kept.
    pub fn close(&mut self, scene: &Scene) {
        if let Some((_, step)) = self.open.take().filter(|(_, step)| !step.scene.is_same_as(scene)) {
            self.undone.clear();
            self.done.push_back(step);
            self.done.drain(..self.done.len().saturating_sub(MAX_STEPS));
        }
    }

    pub fn versions_mut(&mut self) -> impl Iterator<Item = &mut Arc<Scene>> {
        let open = self.open.iter_mut().map(|open| &mut open.1);
        self.done.iter_mut().chain(&mut self.undone).chain(open).map(|step| &mut step.scene)
    }
}
