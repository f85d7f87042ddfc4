//! The dock layout. The viewport is always present, and no panel appears twice. The file stores a plain tree instead of
//! egui_dock's own state, so that it can be validated on load.

use super::preferences::Preferences;
use egui_dock::{DockState, Node, NodeIndex, Split, TabIndex, Tree};
use serde::{Deserialize, Serialize};

const FILE: &str = "layout.json";
/// In points, with its tab: enough for one row of graphs with both axes.
const MIN_GRAPH_HEIGHT: f32 = 160.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Tab {
    Viewport,
    Outliner,
    Inspector,
    Console,
    Timeline,
    Statistics,
    Code,
    Parameters,
    Plots,
    Curves,
    Assets,
}

impl Tab {
    pub const CLOSABLE: [Self; 10] = [
        Self::Outliner,
        Self::Assets,
        Self::Inspector,
        Self::Code,
        Self::Parameters,
        Self::Plots,
        Self::Console,
        Self::Timeline,
        Self::Curves,
        Self::Statistics,
    ];

    pub fn title(self) -> String {
        format!("{self:?}")
    }
}

/// The stored layout tree. A split holds the fraction given to its first part.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
enum Pane {
    Tabs { tabs: Vec<Tab>, front: usize },
    Beside(f32, Box<[Pane; 2]>),
    Above(f32, Box<[Pane; 2]>),
}

impl Pane {
    fn default_layout() -> Self {
        let tabs = |tabs: &[Tab]| Self::Tabs { tabs: tabs.into(), front: 0 };
        let bottom = Self::Above(
            0.45,
            [tabs(&[Tab::Timeline]), tabs(&[Tab::Console, Tab::Plots, Tab::Curves, Tab::Assets])].into(),
        );
        let middle = Self::Above(0.68, [tabs(&[Tab::Viewport]), bottom].into());
        let rest = Self::Beside(0.705, [middle, tabs(&[Tab::Inspector, Tab::Parameters, Tab::Statistics])].into());
        Self::Beside(0.165, [tabs(&[Tab::Outliner]), rest].into())
    }

    fn of(tree: &Tree<Tab>, node: NodeIndex) -> Option<Self> {
        let parts = || Some(Box::new([Self::of(tree, node.left())?, Self::of(tree, node.right())?]));
        Some(match tree.iter().nth(node.0)? {
            Node::Empty => return None,
            Node::Leaf(leaf) => Self::Tabs { tabs: leaf.tabs.clone(), front: leaf.active.0 },
            Node::Horizontal(split) => Self::Beside(split.fraction, parts()?),
            Node::Vertical(split) => Self::Above(split.fraction, parts()?),
        })
    }

    /// The tabs of each leaf.
    fn groups(&self) -> Vec<&[Tab]> {
        match self {
            Self::Tabs { tabs, .. } => vec![tabs],
            Self::Beside(_, parts) | Self::Above(_, parts) => parts.iter().flat_map(Self::groups).collect(),
        }
    }

    /// With a column of panels on each side, this layout with both joined on the right, and Code in front. That is wide
    /// enough for code, and leaves the middle as wide as it was.
    fn with_code(&self) -> Option<Self> {
        let Self::Beside(left_share, parts) = self else { return None };
        let [Self::Tabs { tabs: left, .. }, Self::Beside(middle_share, rest)] = &**parts else { return None };
        let [middle, Self::Tabs { tabs: right, .. }] = &**rest else { return None };
        let tabs = [&[Tab::Code], &left[..], right].concat();
        let share = (1.0 - left_share) * middle_share;
        (!tabs.contains(&Tab::Viewport))
            .then(|| Self::Beside(share, [middle.clone(), Self::Tabs { tabs, front: 0 }].into()))
    }

    fn is_valid(&self, seen: &mut Vec<Tab>) -> bool {
        match self {
            Self::Tabs { tabs, front } => {
                *front < tabs.len() && tabs.iter().all(|tab| (!seen.contains(tab)).then(|| seen.push(*tab)).is_some())
            }
            Self::Beside(fraction, parts) | Self::Above(fraction, parts) => {
                (0.0..=1.0).contains(fraction) && parts.iter().all(|part| part.is_valid(seen))
            }
        }
    }

    fn dock(&self) -> DockState<Tab> {
        let mut dock = DockState::new(vec![Tab::Viewport]);
        self.fill(dock.main_surface_mut(), NodeIndex::root());
        dock
    }

    /// Replaces the leaf at `node` with this pane.
    fn fill(&self, tree: &mut Tree<Tab>, node: NodeIndex) {
        match self {
            Self::Tabs { tabs, front } => {
                if let Ok(leaf) = tree.leaf_mut(node) {
                    (leaf.tabs, leaf.active) = (tabs.clone(), TabIndex(*front));
                }
            }
            Self::Beside(fraction, parts) | Self::Above(fraction, parts) => {
                let side = if matches!(self, Self::Beside(..)) { Split::Right } else { Split::Below };
                let nodes = tree.split_tabs(node, side, *fraction, vec![Tab::Viewport]);
                parts.iter().zip(nodes).for_each(|(part, node)| part.fill(tree, node));
            }
        }
    }
}

pub struct Layout {
    pub dock: DockState<Tab>,
    preferences: Preferences,
    saved: Pane,
    /// The layout to go back to when Code is closed, until the user moves a panel.
    before_code: Option<Pane>,
}

impl Layout {
    pub fn load(preferences: &Preferences) -> Self {
        let mut seen = Vec::new();
        let read =
            preferences.read(FILE).filter(|pane: &Pane| pane.is_valid(&mut seen) && seen.contains(&Tab::Viewport));
        let saved = read.unwrap_or_else(Pane::default_layout);
        Self { dock: saved.dock(), preferences: preferences.clone(), saved, before_code: None }
    }

    fn pane(&self) -> Option<Pane> {
        Pane::of(self.dock.main_surface(), NodeIndex::root())
    }

    pub fn is_arranged_for_code(&self) -> bool {
        self.before_code.is_some()
    }

    /// Puts the side panels back if Code has just been closed.
    fn follow_code(&mut self) {
        let opened = self.before_code.as_ref().and_then(Pane::with_code);
        let Some((opened, now)) = opened.zip(self.pane()).filter(|(opened, now)| opened.groups() != now.groups())
        else {
            return;
        };
        let without_code = opened.groups().into_iter().map(|tabs| tabs.strip_prefix(&[Tab::Code]).unwrap_or(tabs));
        if let Some(before) = self.before_code.take().filter(|_| without_code.eq(now.groups())) {
            self.dock = before.dock();
        }
    }

    /// Writes the file if anything has changed.
    pub fn save_if_changed(&mut self) {
        self.follow_code();
        if let Some(pane) = self.before_code.clone().or_else(|| self.pane()).filter(|it| *it != self.saved) {
            self.preferences.write(FILE, &pane);
            self.saved = pane;
        }
    }

    pub fn reset(&mut self) {
        (self.dock, self.before_code) = (Pane::default_layout().dock(), None);
    }

    pub fn is_visible(&self, tab: Tab) -> bool {
        self.dock.iter_leaves().any(|(_, leaf)| leaf.tabs.get(leaf.active.0) == Some(&tab))
    }

    pub fn close(&mut self, tab: Tab) {
        if let Some(path) = self.dock.find_tab(&tab) {
            self.dock.remove_tab(path);
        }
    }

    /// Takes what a panel under the viewport lacks of `height` from the viewport, up to a quarter of that.
    fn heighten(&mut self, tab: Tab, height: f32) -> Option<()> {
        let [(mut node, _), (viewport, _)] =
            [self.dock.find_main_surface_tab(&tab)?, self.dock.find_main_surface_tab(&Tab::Viewport)?];
        let tree = self.dock.main_surface_mut();
        let height_of = |node: NodeIndex| tree[node].rect().map(|rect| rect.height()).filter(|it| *it > 0.0);
        let gain = (height - height_of(node)?).min(height_of(viewport)? / 4.0);
        let mut fractions = Vec::new();
        loop {
            let parent = node.parent().filter(|&it| gain > 0.0 && it.right() == node && tree[it].is_vertical())?;
            let (above, whole) = (height_of(parent.left())?, height_of(parent)?);
            if parent.left() == viewport {
                fractions.push((parent, (above - gain) / whole));
                break;
            }
            fractions.push((parent, above / (whole + gain)));
            node = parent;
        }
        for (node, fraction) in fractions {
            if let Node::Vertical(split) = &mut tree[node] {
                split.fraction = fraction;
            }
        }
        Some(())
    }

    /// Brings a panel to the front, and opens it on its usual side of the viewport if it was closed.
    pub fn reveal(&mut self, tab: Tab) {
        if let Some(path) = self.dock.find_tab(&tab) {
            _ = self.dock.set_active_tab(path);
            if matches!(tab, Tab::Plots | Tab::Curves) {
                self.heighten(tab, MIN_GRAPH_HEIGHT);
            }
        } else if tab == Tab::Code
            && let Some(opened) = self.pane().and_then(|pane| pane.with_code())
        {
            (self.before_code, self.dock) = (self.pane(), opened.dock());
        } else if tab == Tab::Code
            && let Some((node, _)) = self.dock.find_main_surface_tab(&Tab::Inspector)
            && let Ok(leaf) = self.dock.main_surface_mut().leaf_mut(node)
        {
            leaf.append_tab(tab);
        } else if let Some((viewport, _)) = self.dock.find_main_surface_tab(&Tab::Viewport) {
            let (node, side, fraction) = match tab {
                Tab::Outliner => (NodeIndex::root(), Split::Left, 0.165),
                Tab::Inspector => (NodeIndex::root(), Split::Right, 0.755),
                Tab::Timeline => (viewport, Split::Below, 0.87),
                Tab::Console | Tab::Plots | Tab::Curves | Tab::Assets => (viewport, Split::Below, 0.78),
                Tab::Code => (viewport, Split::Right, 0.55),
                Tab::Statistics | Tab::Parameters | Tab::Viewport => (viewport, Split::Right, 0.68),
            };
            self.dock.main_surface_mut().split_tabs(node, side, fraction, vec![tab]);
        }
    }
}
