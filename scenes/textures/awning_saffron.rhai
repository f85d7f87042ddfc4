import "lib/fabric" as fabric;

fn draw() { fabric::awning("#e59416") }
