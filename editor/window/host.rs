//! The winit event loop. It sleeps until there is input or a repaint request, so an idle editor uses no CPU.

use super::action::Action;
use super::editor::Editor;
use super::engine::{Command, recovery_folder};
use super::preferences::Preferences;
use super::screen::Screen;
use super::start_up::StartUp;
use super::{Opened, WindowError, theme};
use halyard_runtime::Diagnostic;
use std::sync::Arc;
use std::time::{Duration, Instant};
use winit::application::ApplicationHandler;
use winit::dpi::LogicalSize;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop};
use winit::window::{Theme, Window, WindowId};

/// The largest part of a monitor that the window takes, leaving room for its title bar and the desktop's bars.
const MAX_WIDTH_FRACTION: f64 = 0.95;
const MAX_HEIGHT_FRACTION: f64 = 0.86;
const MAX_THROTTLE: Duration = Duration::from_millis(400);

/// Opens the window, playing, and returns when it is closed.
pub fn run(opened: Opened) -> Result<(), WindowError> {
    let mut builder = EventLoop::with_user_event();
    // The default menu takes Cmd+Q and ends the process with no close request. Without it, the keys reach the editor's
    // own Quit, which asks about unsaved work.
    #[cfg(target_os = "macos")]
    winit::platform::macos::EventLoopBuilderExtMacOS::with_default_menu(&mut builder, false);
    let event_loop = builder.build().map_err(no_display)?;
    let context = egui::Context::default();
    theme::install(&context);
    let proxy = event_loop.create_proxy();
    context.set_request_repaint_callback(move |request| {
        if let Some(due) = Instant::now().checked_add(request.delay) {
            _ = proxy.send_event(due);
        }
    });
    let mut host = Host {
        context,
        opened: Some(opened),
        starting: None,
        open: None,
        title: String::new(),
        repaint_due: None,
        throttled_until: Instant::now(),
        outcome: Ok(()),
    };
    event_loop.run_app(&mut host).map_err(|error| {
        WindowError::Failed(Diagnostic::error(format!("the window failed: {error}"), "start Halyard again"))
    })?;
    host.outcome
}

fn no_display(error: impl std::fmt::Display) -> WindowError {
    // winit puts its own source file and line before the reason.
    let message = error.to_string();
    let reason =
        message.split_once(".rs:").and_then(|(_, rest)| rest.split_once(": ")).map_or(&*message, |split| split.1);
    WindowError::NoDisplay(Diagnostic::error(
        format!("cannot open a window: {reason}"),
        "start Halyard on a desktop, or use `halyard render` or `halyard run`, which need none",
    ))
}

struct Host {
    context: egui::Context,
    opened: Option<Opened>,
    starting: Option<(Screen, StartUp)>,
    open: Option<(Screen, Editor)>,
    title: String,
    repaint_due: Option<Instant>,
    /// Until then, only input triggers a repaint.
    throttled_until: Instant,
    outcome: Result<(), WindowError>,
}

impl Host {
    fn start(&self, event_loop: &ActiveEventLoop, opened: Opened) -> Result<(Screen, StartUp), WindowError> {
        let monitor = event_loop.primary_monitor().or_else(|| event_loop.available_monitors().next());
        let screen = monitor.map(|monitor| monitor.size().to_logical::<f64>(monitor.scale_factor()));
        // A display server with no monitor may report a size of zero.
        let fit = |width: f64, height: f64| match screen.filter(|screen| screen.width * screen.height > 0.0) {
            Some(screen) => LogicalSize::new(
                width.min(screen.width * MAX_WIDTH_FRACTION),
                height.min(screen.height * MAX_HEIGHT_FRACTION),
            ),
            None => LogicalSize::new(width, height),
        };
        let attributes = Window::default_attributes()
            .with_title("Halyard")
            .with_theme(Some(Theme::Dark))
            .with_inner_size(fit(1600.0, 1000.0))
            .with_min_inner_size(fit(860.0, 480.0));
        let window = Arc::new(event_loop.create_window(attributes).map_err(no_display)?);
        let screen = Screen::new(event_loop, window, &self.context).map_err(WindowError::NoAdapter)?;
        let start_up = StartUp::begin(&screen.gpu, opened, &self.context).map_err(WindowError::Failed)?;
        Ok((screen, start_up))
    }

    /// Replaces the start-up screen with the editor, once the engine is ready.
    fn open_editor(&mut self) -> Result<(), WindowError> {
        let Some((mut screen, start_up)) = self.starting.take_if(|(_, start_up)| start_up.is_done()) else {
            return Ok(());
        };
        start_up.input.iter().for_each(|event| screen.handle(event));
        let (mut engine, renderer) = start_up.finish().map_err(WindowError::BadInput)?;
        recovery_folder().into_iter().for_each(|folder| engine.send(Command::StartRecovery(folder)));
        engine.send(Command::TogglePlaying);
        let editor = Editor::new(&screen.gpu, engine, renderer, &Preferences::of_user());
        (self.open, self.repaint_due) = (Some((screen, editor)), Some(Instant::now()));
        Ok(())
    }

    fn fail(&mut self, event_loop: &ActiveEventLoop, error: WindowError) {
        self.outcome = Err(error);
        event_loop.exit();
    }

    fn paint(&mut self, event_loop: &ActiveEventLoop) {
        let Some((screen, editor)) = &mut self.open else { return };
        let began = Instant::now();
        if let Err(problem) = screen.paint(|ui, textures| editor.show(ui, textures)) {
            // Nothing more can be shown, so leave the recovery files for the next editor.
            editor.engine.send(Command::CloseAfterCrash);
            self.outcome = Err(WindowError::Failed(problem));
            event_loop.exit();
        }
        // A software driver paints and simulates on the same cores, so give the simulation as long as painting took.
        let is_sharing = screen.gpu.is_software() && editor.engine.is_playing();
        self.throttled_until =
            Instant::now() + if is_sharing { began.elapsed().min(MAX_THROTTLE) } else { Duration::ZERO };
        if self.title != editor.title {
            self.title.clone_from(&editor.title);
            screen.window.set_title(&self.title);
        }
        if editor.has_quit() {
            event_loop.exit();
        }
    }
}

impl ApplicationHandler<Instant> for Host {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        let Some(opened) = self.opened.take() else { return };
        match self.start(event_loop, opened) {
            Ok(starting) => (self.starting, self.repaint_due) = (Some(starting), Some(Instant::now())),
            Err(error) => self.fail(event_loop, error),
        }
    }

    fn user_event(&mut self, _: &ActiveEventLoop, due: Instant) {
        self.repaint_due = Some(self.repaint_due.map_or(due, |other| other.min(due)));
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        if let Some((screen, start_up)) = &mut self.starting {
            match event {
                WindowEvent::CloseRequested | WindowEvent::Destroyed => event_loop.exit(),
                WindowEvent::RedrawRequested if !event_loop.exiting() => {
                    if let Err(problem) = screen.paint(|ui, _| start_up.show(ui)) {
                        self.fail(event_loop, WindowError::Failed(problem));
                    }
                }
                _ => start_up.input.push(event),
            }
            return;
        }
        let Some((screen, _)) = self.open.as_mut().filter(|_| !event_loop.exiting()) else { return };
        match event {
            WindowEvent::CloseRequested => {
                // Performed when the pass ends, after any click or key that is still waiting for it.
                Action::Quit.request(&self.context);
                screen.window.set_minimized(false);
                self.paint(event_loop);
            }
            WindowEvent::Destroyed => event_loop.exit(),
            WindowEvent::RedrawRequested => self.paint(event_loop),
            _ => screen.handle(&event),
        }
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        if let Err(error) = self.open_editor() {
            return self.fail(event_loop, error);
        }
        let screen = self.open.as_ref().map(|(screen, _)| screen).or(self.starting.as_ref().map(|(screen, _)| screen));
        if let Some(screen) = screen
            && self.repaint_due.take_if(|due| self.throttled_until.max(*due) <= Instant::now()).is_some()
        {
            screen.window.request_redraw();
        }
        let poll = self.starting.as_ref().map(|(_, start_up)| start_up.next_poll());
        let due = poll.or(self.repaint_due.map(|due| due.max(self.throttled_until)));
        event_loop.set_control_flow(due.map_or(ControlFlow::Wait, ControlFlow::WaitUntil));
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        self.open = None;
        // A driver may crash if the process ends while it builds a shader.
        if let Some((screen, start_up)) = self.starting.take() {
            drop(screen);
            _ = start_up.finish();
        }
    }
}
