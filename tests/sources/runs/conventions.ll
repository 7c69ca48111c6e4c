; Conventions that C cannot spell, for driver.c to run.
target triple = "aarch64-unknown-linux-gnu"

declare i64 @observe(i64)
declare tailcc i64 @observe_and_pop(i64, i64, i64, i64, i64, i64, i64, i64, i64, i64, i64, i64)

; The callee takes more of the stack than this function was given.
define tailcc i64 @tail_that_grows(ptr %data, i64 %a, i64 %b) {
  %c = call i64 @observe(i64 %a)
  %d = load i64, ptr %data
  %r = musttail call tailcc i64 @observe_and_pop(i64 1, i64 %a, i64 2, i64 %b, i64 3, i64 4, i64 5, i64 6, i64 %d, i64 %c, i64 %b, i64 %a)
  ret i64 %r
}

define i64 @callee_pops(ptr %data, i64 %a) {
  %cell = alloca i64
  store volatile i64 %a, ptr %cell
  %r = call tailcc i64 @observe_and_pop(i64 1, i64 2, i64 3, i64 4, i64 5, i64 6, i64 7, i64 8, i64 %a, i64 9, i64 10, i64 %a)
  %kept = load volatile i64, ptr %cell
  %sum = add i64 %r, %kept
  ret i64 %sum
}
