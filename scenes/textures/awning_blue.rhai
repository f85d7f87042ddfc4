import "lib/fabric" as fabric;

fn draw() { fabric::awning("#22579c") }
