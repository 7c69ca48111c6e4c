; Copies round a loop, and elements of a vector that are picked at run time.
define amdgpu_kernel void @vectors(ptr addrspace(1) %out, <4 x i32> %start, i32 %put, i32 %get, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %a = phi <4 x i32> [ %start, %entry ], [ %b, %loop ]
  %b = phi <4 x i32> [ zeroinitializer, %entry ], [ %sum, %loop ]
  %sum = add <4 x i32> %a, %b
  %next = add i32 %i, 1
  %again = icmp slt i32 %next, %n
  br i1 %again, label %loop, label %done
done:
  %changed = insertelement <4 x i32> %a, i32 %n, i32 %put
  %x = extractelement <4 x i32> %changed, i32 %get
  store i32 %x, ptr addrspace(1) %out
  ret void
}
