//! What the operating system and the object format ask of a frame.

use crate::targets::Config;

const APPLE: [&str; 9] =
    ["darwin", "macos", "ios", "tvos", "watchos", "xros", "visionos", "bridgeos", "driverkit"];
/// These keep `x18` for themselves, as Apple's do.
const OWNERS_OF_X18: [&str; 4] = ["android", "fuchsia", "ohos", "liteos"];

#[derive(Clone, Copy, Debug)]
pub struct Platform {
    /// The frame record is at the top of the frame, and `fp` never holds anything else.
    pub is_apple: bool,
    /// Its compact unwind tables know only of registers that are saved in pairs.
    pub is_mach_o: bool,
    pub keeps_x18: bool,
}

impl Platform {
    pub fn of(config: &Config) -> Self {
        let triple = &config.triple.value;
        let names =
            |systems: &[&str]| triple.split('-').any(|part| systems.iter().any(|it| part.starts_with(it)));
        let is_apple = names(&APPLE);
        Self {
            is_apple,
            is_mach_o: triple.ends_with("macho") || is_apple && !triple.ends_with("elf"),
            keeps_x18: is_apple || names(&OWNERS_OF_X18),
        }
    }
}
