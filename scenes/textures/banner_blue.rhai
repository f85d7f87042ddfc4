import "lib/fabric" as fabric;

fn draw() { fabric::banner("#1c3f8c", 8) }
