//! The `halyard` program: the editor, and the commands that need no window.

mod cli;
mod window;

fn main() -> std::process::ExitCode {
    cli::main()
}
