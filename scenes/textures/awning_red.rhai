import "lib/fabric" as fabric;

fn draw() { fabric::awning("#b92a26") }
