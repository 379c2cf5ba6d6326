; Runs a kernel over the rows of a batch, $LANES at a time, without the GIL. Several threads may
; work on one job: each claims a share of rows until none is left. The caller takes its shares from
; the front and helpers take theirs from the back, so that from call to call a row stays in the cache
; of one core.

%Operand = type { double*, i64, i64 }
;                 data, doubles from row to row (0 for one shared by all), size of a row
%Job = type { void (%Job*, i1)*, void (double**)*, double*, i64, i64, i64, i64, i64, [16 x i64], i64, [0 x %Operand] }
;             this function, body, parameters, arguments, arrays, rows, share, sum of the sizes,
;             counters, status (1: an argument is not finite, 2: out of memory), operands
; Counters 7 and 8 are the rows that all have claimed, and that helpers have. The others are padding,
; so that a claim takes no cache line from a thread that reads the job.

declare i8* @malloc(i64)
declare void @free(i8*)
declare $REAL @llvm.fabs.$SUFFIX($REAL)
declare void @llvm.prefetch.p0i8(i8*, i32, i32, i32)

; Rows to lanes, two entries at a time. Returns whether all entries are finite.
define internal i1 @gather(%Operand* %operand, i64 %row, i64 %last, $REAL* %lanes) nounwind {
start:
  $ROW_POINTERS
  %even = and i64 %size, -2
  br label %test
test:
  %k = phi i64 [0, %start], [%k.next, %pair]
  %sound = phi $WHOLE [$TRUE, %start], [%sound.next, %pair]
  %lanes.k = getelementptr $REAL, $REAL* %lanes, i64 %k
  %done = icmp eq i64 %k, %even
  br i1 %done, label %tail, label %pair
pair:
  $PREFETCH
  $LOAD_X_Y
  %lanes.next = getelementptr $REAL, $REAL* %lanes.k, i64 1
  store $REAL %x, $REAL* %lanes.k, align 8
  store $REAL %y, $REAL* %lanes.next, align 8
  $CHECK_X
  $CHECK_Y
  %both = and $WHOLE %x.sound, %y.sound
  %sound.next = and $WHOLE %sound, %both
  %k.next = add i64 %k, 2
  br label %test
tail:
  %is.even = icmp eq i64 %size, %even
  br i1 %is.even, label %end, label %odd
odd:
  $LOAD_Z
  store $REAL %z, $REAL* %lanes.k, align 8
  $CHECK_Z
  %sound.last = and $WHOLE %sound, %z.sound
  br label %end
end:
  %all = phi $WHOLE [%sound, %tail], [%sound.last, %odd]
  %flags = icmp slt $WHOLE %all, zeroinitializer
  %bits = bitcast <$LANES x i1> %flags to i$LANES
  %finite = icmp eq i$LANES %bits, -1
  ret i1 %finite
}

; Lanes to rows.
define internal void @scatter(%Operand* %operand, i64 %row, i64 %last, $REAL* %lanes) nounwind {
start:
  $ROW_POINTERS
  %even = and i64 %size, -2
  br label %test
test:
  %k = phi i64 [0, %start], [%k.next, %pair]
  %lanes.k = getelementptr $REAL, $REAL* %lanes, i64 %k
  %done = icmp eq i64 %k, %even
  br i1 %done, label %tail, label %pair
pair:
  $PREFETCH
  %lanes.next = getelementptr $REAL, $REAL* %lanes.k, i64 1
  %x = load $REAL, $REAL* %lanes.k, align 8
  %y = load $REAL, $REAL* %lanes.next, align 8
  $STORE_X_Y
  %k.next = add i64 %k, 2
  br label %test
tail:
  %is.even = icmp eq i64 %size, %even
  br i1 %is.even, label %end, label %odd
odd:
  %z = load $REAL, $REAL* %lanes.k, align 8
  $STORE_Z
  br label %end
end:
  ret void
}

; One group of rows: gather each argument, run the body, scatter each result.
define internal void @group(%Job* %job, i64 %row, i64 %last, $REAL* %buffer) nounwind {
start:
  %arrays = alloca $REAL*, i64 $MAX_ARRAYS
  %job.arguments = getelementptr %Job, %Job* %job, i64 0, i32 3
  %arguments = load i64, i64* %job.arguments
  %job.count = getelementptr %Job, %Job* %job, i64 0, i32 4
  %count = load i64, i64* %job.count
  br label %array
array:
  %i = phi i64 [0, %start], [%i.next, %placed]
  %lanes = phi $REAL* [%buffer, %start], [%lanes.next, %placed]
  %operand = getelementptr %Job, %Job* %job, i64 0, i32 10, i64 %i
  %operand.size = getelementptr %Operand, %Operand* %operand, i64 0, i32 2
  %size = load i64, i64* %operand.size
  %arrays.i = getelementptr $REAL*, $REAL** %arrays, i64 %i
  store $REAL* %lanes, $REAL** %arrays.i
  %is.argument = icmp ult i64 %i, %arguments
  br i1 %is.argument, label %read, label %placed
read:
  %finite = call i1 @gather(%Operand* %operand, i64 %row, i64 %last, $REAL* %lanes)
  br i1 %finite, label %placed, label %doubt
doubt:
  %job.status = getelementptr %Job, %Job* %job, i64 0, i32 9
  atomicrmw or i64* %job.status, i64 1 seq_cst
  br label %placed
placed:
  %lanes.next = getelementptr $REAL, $REAL* %lanes, i64 %size
  %i.next = add i64 %i, 1
  %all.placed = icmp eq i64 %i.next, %count
  br i1 %all.placed, label %run, label %array
run:
  %untyped = bitcast $REAL** %arrays to double**
  %job.parameters = getelementptr %Job, %Job* %job, i64 0, i32 2
  %parameters = load double*, double** %job.parameters
  %arrays.last = getelementptr double*, double** %untyped, i64 %count
  store double* %parameters, double** %arrays.last
  %job.body = getelementptr %Job, %Job* %job, i64 0, i32 1
  %body = load void (double**)*, void (double**)** %job.body
  call void %body(double** %untyped)
  br label %write
write:
  %j = phi i64 [%arguments, %run], [%j.next, %write]
  %result = getelementptr %Job, %Job* %job, i64 0, i32 10, i64 %j
  %arrays.j = getelementptr $REAL*, $REAL** %arrays, i64 %j
  %computed = load $REAL*, $REAL** %arrays.j
  call void @scatter(%Operand* %result, i64 %row, i64 %last, $REAL* %computed)
  %j.next = add i64 %j, 1
  %all.written = icmp eq i64 %j.next, %count
  br i1 %all.written, label %end, label %write
end:
  ret void
}

define void @work(%Job* %job, i1 %helping) nounwind {
start:
  %job.rows = getelementptr %Job, %Job* %job, i64 0, i32 5
  %count = load i64, i64* %job.rows
  %job.share = getelementptr %Job, %Job* %job, i64 0, i32 6
  %share = load i64, i64* %job.share
  %job.total = getelementptr %Job, %Job* %job, i64 0, i32 7
  %total = load i64, i64* %job.total
  %job.claimed = getelementptr %Job, %Job* %job, i64 0, i32 8, i64 7
  %job.helped = getelementptr %Job, %Job* %job, i64 0, i32 8, i64 8
  %last = sub i64 %count, 1
  %tail = urem i64 %last, %share
  %last.share = sub i64 %last, %tail
  %doubles = mul i64 %total, $LANES
  %bytes = shl i64 %doubles, 3
  %padded = add i64 %bytes, 64
  %memory = call i8* @malloc(i64 %padded)
  %address = ptrtoint i8* %memory to i64
  %beyond = add i64 %address, 63
  %aligned = and i64 %beyond, -64
  %buffer = inttoptr i64 %aligned to $REAL*
  %no.memory = icmp eq i8* %memory, null
  br i1 %no.memory, label %failed, label %claim
claim:
  %front = phi i64 [0, %start], [%stop, %test]
  %claimed = atomicrmw add i64* %job.claimed, i64 %share seq_cst
  %job.done = icmp sge i64 %claimed, %count
  br i1 %job.done, label %end, label %side
side:
  br i1 %helping, label %from.back, label %chosen
from.back:
  %helped = atomicrmw add i64* %job.helped, i64 %share seq_cst
  %back = sub i64 %last.share, %helped
  br label %chosen
chosen:
  %first = phi i64 [%front, %side], [%back, %from.back]
  %whole = add i64 %first, %share
  %is.cut = icmp sgt i64 %whole, %count
  %stop = select i1 %is.cut, i64 %count, i64 %whole
  br label %test
test:
  %row = phi i64 [%first, %chosen], [%row.next, %rows]
  %share.done = icmp sge i64 %row, %stop
  br i1 %share.done, label %claim, label %rows
rows:
  call void @group(%Job* %job, i64 %row, i64 %last, $REAL* %buffer)
  %row.next = add i64 %row, $LANES
  br label %test
failed:
  %job.status = getelementptr %Job, %Job* %job, i64 0, i32 9
  atomicrmw or i64* %job.status, i64 2 seq_cst
  br label %end
end:
  call void @free(i8* %memory)
  ret void
}
