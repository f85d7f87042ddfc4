//! The real editor on an X server of its own, seen through that server's frame buffer and worked with xdotool.
//! Every wait is for something observed, so a busy machine only makes these tests slower.

use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::Duration;
use tempfile::TempDir;

const PAUSE: Duration = Duration::from_millis(100);
/// Pauses after which the editor is taken to have hung.
const PATIENCE: u32 = 2400;

pub type Point = (i32, i32);

/// A process that ends with the test, pass or fail.
struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

pub struct Desktop {
    editor: Running,
    _server: Running,
    display: String,
    scratch: TempDir,
}

impl Desktop {
    /// Opens `file`, and waits until its window has the keyboard.
    pub fn open(file: &Path) -> Self {
        let scratch = tempfile::tempdir().unwrap();
        let mut server = Command::new("Xvfb");
        server.args(["-displayfd", "1", "-screen", "0", "1280x800x24", "-nolisten", "tcp", "-noreset", "-fbdir"]);
        server.arg(scratch.path()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut server = Running(server.spawn().expect("Xvfb is installed by tools/test"));
        let number = BufReader::new(server.0.stdout.as_mut().unwrap()).lines().next().expect("Xvfb starts").unwrap();
        let display = format!(":{number}");

        let mut editor = Command::new(env!("CARGO_BIN_EXE_halyard"));
        editor.arg(file).env("DISPLAY", &display).env("WINIT_X11_SCALE_FACTOR", "1");
        editor.env("HALYARD_CONFIG_DIR", scratch.path().join("config"));
        editor.env_remove("WAYLAND_DISPLAY").env_remove("WAYLAND_SOCKET");
        editor.env("HALYARD_DATA_DIR", scratch.path().join("data"));
        editor.stderr(File::create(scratch.path().join("console")).unwrap());
        let mut desktop = Self { editor: Running(editor.spawn().unwrap()), _server: server, display, scratch };
        // There is no window manager to give it.
        desktop.until("the window opens", |desktop| {
            desktop.try_input("search --onlyvisible --name Halyard windowfocus").then_some(())
        });
        desktop
    }

    fn try_input(&self, words: &str) -> bool {
        let output = Command::new("xdotool").args(words.split(' ')).env("DISPLAY", &self.display).output();
        output.expect("xdotool is installed by tools/test").status.success()
    }

    pub fn window_size(&self) -> Point {
        let words = ["search", "--onlyvisible", "--name", "Halyard", "getwindowgeometry"];
        let output = Command::new("xdotool").args(words).env("DISPLAY", &self.display).output().unwrap();
        let told = String::from_utf8(output.stdout).unwrap();
        let (width, height) = told.split_whitespace().last().and_then(|size| size.split_once('x')).unwrap();
        (width.parse().unwrap(), height.parse().unwrap())
    }

    pub fn input(&self, words: &str) {
        assert!(self.try_input(words), "xdotool {words}");
    }

    pub fn point_at(&self, (x, y): Point) {
        self.input(&format!("mousemove {x} {y}"));
    }

    pub fn console(&self) -> String {
        String::from_utf8_lossy(&fs::read(self.scratch.path().join("console")).unwrap()).into_owned()
    }

    pub fn until<T>(&mut self, what: &str, mut seen: impl FnMut(&Self) -> Option<T>) -> T {
        for _ in 0..PATIENCE {
            if let Some(found) = seen(self) {
                return found;
            }
            if let Some(status) = self.editor.0.try_wait().unwrap() {
                panic!("the editor ended ({status}) before {what}:\n{}", self.console());
            }
            std::thread::sleep(PAUSE);
        }
        panic!("gave up waiting until {what}:\n{}", self.console());
    }

    pub fn until_said(&mut self, words: &str) {
        self.until(words, |desktop| desktop.console().contains(words).then_some(()));
    }

    /// Presses a key that saves a replay, and returns the file that the console names.
    pub fn save_replay(&mut self) -> PathBuf {
        let before = self.console().len();
        self.input("key ctrl+shift+r");
        self.until("a replay is saved", |desktop| {
            let console = desktop.console();
            let (_, rest) = console[before..].split_once("Saved the run")?.1.split_once(" as ")?;
            Some(rest.split_once('\n')?.0.into())
        })
    }

    /// The median place of the pixels whose red, green and blue are `wanted`, if there are more than a stray few.
    pub fn find(&self, wanted: impl Fn([u8; 3]) -> bool) -> Option<Point> {
        // An X window dump: a header of big-endian words, a colour map, then rows of BGRX.
        let dump = fs::read(self.scratch.path().join("Xvfb_screen0")).unwrap();
        let word = |index: usize| u32::from_be_bytes(dump[index * 4..][..4].try_into().unwrap()) as usize;
        let (width, pixels) = (word(12) / 4, dump[word(0) + 12 * word(19)..].chunks_exact(4));
        let found = pixels.enumerate().filter(|(_, pixel)| wanted([pixel[2], pixel[1], pixel[0]]));
        let (mut columns, rows): (Vec<_>, Vec<_>) = found.map(|(index, _)| (index % width, index / width)).unzip();
        columns.sort_unstable();
        (rows.len() > 40).then(|| (columns[rows.len() / 2] as i32, rows[rows.len() / 2] as i32))
    }
}
