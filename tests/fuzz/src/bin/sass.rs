#![no_main]

spillscope_fuzz::target!(SASS);
