//! Every integration test, in one binary, with a module for each topic.

mod actions;
mod assets;
mod bench;
mod cameras;
mod capacity;
mod cloth;
mod commands;
mod control_characters;
mod coupling;
mod crowds;
#[cfg(target_os = "linux")]
mod desktop;
mod doubts;
pub mod editor;
mod exactness;
mod export;
mod fields;
mod gliding;
mod grabbing;
pub mod harness;
mod heaps;
mod installed;
mod joints;
mod jumps;
mod layers;
mod layouts;
mod library;
mod lighting;
#[cfg(target_os = "linux")]
mod limits;
mod materials;
mod memory;
mod meshes;
mod mutations;
mod prefabs;
mod recipes;
mod reference;
mod reload;
mod render;
mod replays;
mod reports;
mod review;
mod rigid;
mod ropes;
mod saving;
mod scenes;
mod scripting;
mod scripts;
mod seeking;
mod shaders;
mod sheets;
mod soft;
mod terrain;
mod textures;
mod wind;
#[cfg(target_os = "linux")]
mod window;
