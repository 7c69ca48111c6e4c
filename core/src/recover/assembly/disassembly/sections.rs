//! Tells the sections of data that `objdump -D` prints as if they were code. It gives only their names, and code
//! may have any, so it is data that is listed.

use crate::targets::TARGETS;

/// Each may go on after a `.` or a `$`, as `.rodata.str1.1` does.
const NAMES: &str = ".bss .comment .CRT .ctors .data .dtors .dynamic .dynstr .dynsym .edata .eh_frame .eh_frame_hdr \
    .fini_array .gcc_except_table .gnu.hash .got .group .hash .idata .init_array .interp .lbss .ldata .lrodata .note \
    .pdata .preinit_array .rdata .rel .rela .reloc .relr .relro_padding .rodata .rsrc .rustc .sbss .sdata .sframe \
    .shstrtab .srodata .stab .stabstr .strtab .symtab .tbss .tdata .tls .tm_clone_table .xdata";
/// Each may go on in any way. Those of Mach-O start with their segment.
const STARTS: &str = ".debug .zdebug .gdb_index .gnu_debug .gnu.build .gnu.lto .gnu.version .gnu.warning .llvm \
    __DATA __DWARF __LD, __LLVM, __TEXT,__const __TEXT,__cstring __TEXT,__eh_frame \
    __TEXT,__gcc_except_tab __TEXT,__literal __TEXT,__unwind_info";

/// The section that a line is the heading of.
pub(super) fn name_in(line: &str) -> Option<&str> {
    line.strip_prefix("Disassembly of section ")?.trim_ascii_end().strip_suffix(':')
}

pub(super) fn holds_data(section: &str) -> bool {
    let is_named =
        |name| section.strip_prefix(name).is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '$']));
    NAMES.split(' ').any(is_named)
        || STARTS.split(' ').any(|start| section.starts_with(start))
        || is_processor_specific(section)
}

/// An architecture keeps its attributes and tables under its own name, as in `.NAME.attributes`.
fn is_processor_specific(section: &str) -> bool {
    let Some((owner, _)) = section.strip_prefix('.').and_then(|rest| rest.split_once('.')) else {
        return false;
    };
    TARGETS.iter().any(|target| target.about().name.eq_ignore_ascii_case(owner))
}
