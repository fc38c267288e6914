; The string functions that the front end has itself; `src/clang/library/mod.rs` says which those are.
; Each call gets a copy, which stands at the call's place. None may name a symbol.

define i64 @strlen(ptr %text) {
entry:
  br label %next
next:
  %length = phi i64 [ 0, %entry ], [ %longer, %next ]
  %at = getelementptr i8, ptr %text, i64 %length
  %byte = load i8, ptr %at
  %longer = add i64 %length, 1
  %ends = icmp eq i8 %byte, 0
  br i1 %ends, label %done, label %next
done:
  ret i64 %length
}

define i64 @strnlen(ptr %text, i64 %most) {
entry:
  br label %test
test:
  %length = phi i64 [ 0, %entry ], [ %longer, %next ]
  %more = icmp ult i64 %length, %most
  br i1 %more, label %next, label %done
next:
  %at = getelementptr i8, ptr %text, i64 %length
  %byte = load i8, ptr %at
  %longer = add i64 %length, 1
  %ends = icmp eq i8 %byte, 0
  br i1 %ends, label %done, label %test
done:
  ret i64 %length
}

@bcmp = alias i32 (ptr, ptr, i64), ptr @memcmp

define i32 @memcmp(ptr %left, ptr %right, i64 %length) {
entry:
  br label %test
test:
  %i = phi i64 [ 0, %entry ], [ %following, %next ]
  %more = icmp ult i64 %i, %length
  br i1 %more, label %next, label %equal
next:
  %left.at = getelementptr i8, ptr %left, i64 %i
  %right.at = getelementptr i8, ptr %right, i64 %i
  %a = load i8, ptr %left.at
  %b = load i8, ptr %right.at
  %following = add i64 %i, 1
  %same = icmp eq i8 %a, %b
  br i1 %same, label %test, label %differ
differ:
  %a.wide = zext i8 %a to i32
  %b.wide = zext i8 %b to i32
  %order = sub i32 %a.wide, %b.wide
  ret i32 %order
equal:
  ret i32 0
}

define i32 @strcmp(ptr %left, ptr %right) {
entry:
  br label %next
next:
  %i = phi i64 [ 0, %entry ], [ %following, %next ]
  %left.at = getelementptr i8, ptr %left, i64 %i
  %right.at = getelementptr i8, ptr %right, i64 %i
  %a = load i8, ptr %left.at
  %b = load i8, ptr %right.at
  %following = add i64 %i, 1
  %same = icmp eq i8 %a, %b
  %inside = icmp ne i8 %a, 0
  %more = and i1 %same, %inside
  br i1 %more, label %next, label %done
done:
  %a.wide = zext i8 %a to i32
  %b.wide = zext i8 %b to i32
  %order = sub i32 %a.wide, %b.wide
  ret i32 %order
}

define i32 @strncmp(ptr %left, ptr %right, i64 %most) {
entry:
  br label %test
test:
  %i = phi i64 [ 0, %entry ], [ %following, %next ]
  %allowed = icmp ult i64 %i, %most
  br i1 %allowed, label %next, label %equal
next:
  %left.at = getelementptr i8, ptr %left, i64 %i
  %right.at = getelementptr i8, ptr %right, i64 %i
  %a = load i8, ptr %left.at
  %b = load i8, ptr %right.at
  %following = add i64 %i, 1
  %same = icmp eq i8 %a, %b
  %inside = icmp ne i8 %a, 0
  %more = and i1 %same, %inside
  br i1 %more, label %test, label %done
done:
  %a.wide = zext i8 %a to i32
  %b.wide = zext i8 %b to i32
  %order = sub i32 %a.wide, %b.wide
  ret i32 %order
equal:
  ret i32 0
}

define ptr @strcpy(ptr %to, ptr %from) {
entry:
  br label %next
next:
  %i = phi i64 [ 0, %entry ], [ %following, %next ]
  %from.at = getelementptr i8, ptr %from, i64 %i
  %to.at = getelementptr i8, ptr %to, i64 %i
  %byte = load i8, ptr %from.at
  store i8 %byte, ptr %to.at
  %following = add i64 %i, 1
  %ends = icmp eq i8 %byte, 0
  br i1 %ends, label %done, label %next
done:
  ret ptr %to
}

define ptr @strncpy(ptr %to, ptr %from, i64 %length) {
entry:
  br label %test
test:
  %i = phi i64 [ 0, %entry ], [ %following, %write ]
  %before = phi i8 [ 1, %entry ], [ %byte, %write ]
  %more = icmp ult i64 %i, %length
  br i1 %more, label %next, label %done
next:
  %pads = icmp eq i8 %before, 0
  br i1 %pads, label %write, label %read
read:
  %from.at = getelementptr i8, ptr %from, i64 %i
  %loaded = load i8, ptr %from.at
  br label %write
write:
  %byte = phi i8 [ 0, %next ], [ %loaded, %read ]
  %to.at = getelementptr i8, ptr %to, i64 %i
  store i8 %byte, ptr %to.at
  %following = add i64 %i, 1
  br label %test
done:
  ret ptr %to
}

define ptr @strcat(ptr %to, ptr %from) {
entry:
  br label %seek
seek:
  %end = phi ptr [ %to, %entry ], [ %further, %seek ]
  %old = load i8, ptr %end
  %further = getelementptr i8, ptr %end, i64 1
  %found = icmp eq i8 %old, 0
  br i1 %found, label %next, label %seek
next:
  %i = phi i64 [ 0, %seek ], [ %following, %next ]
  %from.at = getelementptr i8, ptr %from, i64 %i
  %to.at = getelementptr i8, ptr %end, i64 %i
  %byte = load i8, ptr %from.at
  store i8 %byte, ptr %to.at
  %following = add i64 %i, 1
  %ends = icmp eq i8 %byte, 0
  br i1 %ends, label %done, label %next
done:
  ret ptr %to
}

define ptr @memchr(ptr %bytes, i32 %wanted, i64 %length) {
entry:
  %sought = trunc i32 %wanted to i8
  br label %test
test:
  %i = phi i64 [ 0, %entry ], [ %following, %next ]
  %more = icmp ult i64 %i, %length
  br i1 %more, label %next, label %missing
next:
  %at = getelementptr i8, ptr %bytes, i64 %i
  %byte = load i8, ptr %at
  %following = add i64 %i, 1
  %hit = icmp eq i8 %byte, %sought
  br i1 %hit, label %found, label %test
found:
  ret ptr %at
missing:
  ret ptr null
}

; LLVM calls this for a `strrchr` in a constant.
define ptr @memrchr(ptr %bytes, i32 %wanted, i64 %length) {
entry:
  %sought = trunc i32 %wanted to i8
  br label %test
test:
  %left = phi i64 [ %length, %entry ], [ %i, %next ]
  %more = icmp ne i64 %left, 0
  br i1 %more, label %next, label %missing
next:
  %i = add i64 %left, -1
  %at = getelementptr i8, ptr %bytes, i64 %i
  %byte = load i8, ptr %at
  %hit = icmp eq i8 %byte, %sought
  br i1 %hit, label %found, label %test
found:
  ret ptr %at
missing:
  ret ptr null
}

define ptr @strchr(ptr %text, i32 %wanted) {
entry:
  %sought = trunc i32 %wanted to i8
  br label %next
next:
  %at = phi ptr [ %text, %entry ], [ %following, %next ]
  %byte = load i8, ptr %at
  %following = getelementptr i8, ptr %at, i64 1
  %hit = icmp eq i8 %byte, %sought
  %ends = icmp eq i8 %byte, 0
  %stops = or i1 %hit, %ends
  br i1 %stops, label %done, label %next
done:
  %found = select i1 %hit, ptr %at, ptr null
  ret ptr %found
}

define ptr @strrchr(ptr %text, i32 %wanted) {
entry:
  %sought = trunc i32 %wanted to i8
  br label %next
next:
  %at = phi ptr [ %text, %entry ], [ %following, %next ]
  %earlier = phi ptr [ null, %entry ], [ %found, %next ]
  %byte = load i8, ptr %at
  %following = getelementptr i8, ptr %at, i64 1
  %hit = icmp eq i8 %byte, %sought
  %found = select i1 %hit, ptr %at, ptr %earlier
  %ends = icmp eq i8 %byte, 0
  br i1 %ends, label %done, label %next
done:
  ret ptr %found
}

; The analysis has made pointers of the table's entries, which had four bytes each.
define ptr @llvm.load.relative.i32(ptr %table, i32 %offset) {
entry:
  %index = ashr i32 %offset, 2
  %at = getelementptr ptr, ptr %table, i32 %index
  %entry_pointer = load ptr, ptr %at
  ret ptr %entry_pointer
}

define ptr @llvm.load.relative.i64(ptr %table, i64 %offset) {
entry:
  %index = ashr i64 %offset, 2
  %at = getelementptr ptr, ptr %table, i64 %index
  %entry_pointer = load ptr, ptr %at
  ret ptr %entry_pointer
}
