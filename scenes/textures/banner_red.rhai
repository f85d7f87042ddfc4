import "lib/fabric" as fabric;

fn draw() { fabric::banner("#a81c28", 16) }
