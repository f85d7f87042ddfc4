//! The `halyard` program: the editor, and the commands that need no window.

fn main() -> std::process::ExitCode {
    halyard_editor::cli::main()
}
