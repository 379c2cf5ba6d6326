; The way from Python into any kernel. A name after a dollar sign is filled in by runtime.py.
;
; It reads the fields of each ndarray directly. Arguments that are anything but contiguous, finite
; doubles of the exact shape, with or without a batch axis, go to a fallback in Python, which
; converts them or raises.

%Array = type { [$HEAD x i8], i8*, double*, i32, i64*, i64*, i8*, %Descr*, i32 }
;               object head, type, data, ndim, shape, strides, base, descr, flags
%Descr = type { [$HEAD x i8], i8*, i8*, i8, i8, i8 }
;               object head, type, scalar type, kind, type code, byte order
%Tuple = type { [$HEAD x i8], i8*, i64, [0 x i8*] }
;               object head, type, length, items
%Spec = type { i64, i64, [2 x i64] }
;              ndim, size, shape
%Table = type { void (double**)*, i8*, double*, i64, i64, i64, %Batch*, [0 x %Spec] }
;               body, fallback, parameters, arguments, results, whether they must be finite,
;               batch, specs
%Batch = type { void (%Job*, i64)*, i8*, i64, i64, i64, i64, i64 }
;               `run` of threads.ll (null until batches are built), `wake` of threads.py,
;               rows for a thread; and for the job: its function, body, share and sum of the sizes
%Job = type { %Head, [$MAX_ARRAYS x %Operand] }  ; as in batch.ll
%Head = type { i64, i64, double*, i64, i64, i64, i64, i64, [16 x i64], i64 }
%Operand = type { double*, i64, i64 }

@robodyn_ndarray = external global i8  ; Python objects, which each process has at other addresses
@robodyn_tuple = external global i8
@robodyn_true = external global i8
declare i8* @robodyn_array_new(i8*, i32, i64*, i32, i64*, i8*, i32, i32, i8*)
declare i8* @robodyn_vectorcall(i8*, i8**, i64, %Tuple*)
declare i8* @PyTuple_New(i64)
declare i32 @PyTuple_SetItem(i8*, i64, i8*)
declare i8* @PyLong_FromSsize_t(i64)
declare i8* @PyErr_NoMemory()
declare i8* @PyEval_SaveThread()
declare void @PyEval_RestoreThread(i8*)
declare void @Py_IncRef(i8*)
declare void @Py_DecRef(i8*)  ; takes null too
declare double @llvm.fabs.f64(double)

; The length of an object's batch axis; -1 if it has none; -2 if it is no plain array of that spec.
define internal i64 @rows_of(%Array* %array, %Spec* %spec) nounwind {
start:
  %array.type = getelementptr %Array, %Array* %array, i64 0, i32 1
  %type = load i8*, i8** %array.type
  %is.array = icmp eq i8* %type, @robodyn_ndarray
  br i1 %is.array, label %layout, label %unfit
layout:
  %array.descr = getelementptr %Array, %Array* %array, i64 0, i32 7
  %descr = load %Descr*, %Descr** %array.descr
  %descr.code = getelementptr %Descr, %Descr* %descr, i64 0, i32 4
  %code = load i8, i8* %descr.code
  %is.double = icmp eq i8 %code, 100  ; 'd'
  %descr.order = getelementptr %Descr, %Descr* %descr, i64 0, i32 5
  %order = load i8, i8* %descr.order
  %is.native = icmp ne i8 %order, $SWAPPED
  %array.flags = getelementptr %Array, %Array* %array, i64 0, i32 8
  %flags = load i32, i32* %array.flags
  %is.contiguous = trunc i32 %flags to i1
  %array.ndim = getelementptr %Array, %Array* %array, i64 0, i32 3
  %ndim.narrow = load i32, i32* %array.ndim
  %ndim = sext i32 %ndim.narrow to i64
  %spec.ndim = getelementptr %Spec, %Spec* %spec, i64 0, i32 0
  %rank = load i64, i64* %spec.ndim
  %extra = sub i64 %ndim, %rank
  %fits = icmp ult i64 %extra, 2
  %array.shape = getelementptr %Array, %Array* %array, i64 0, i32 4
  %shape = load i64*, i64** %array.shape
  %is.real = and i1 %is.double, %is.native
  %is.packed = and i1 %is.contiguous, %fits
  %is.plain = and i1 %is.real, %is.packed
  br i1 %is.plain, label %axes, label %unfit
axes:
  %axis = phi i64 [0, %layout], [%axis.next, %extent]
  %axes.done = icmp eq i64 %axis, %rank
  br i1 %axes.done, label %shaped, label %extent
extent:
  %its.axis = add i64 %axis, %extra
  %shape.axis = getelementptr i64, i64* %shape, i64 %its.axis
  %length = load i64, i64* %shape.axis
  %spec.axis = getelementptr %Spec, %Spec* %spec, i64 0, i32 2, i64 %axis
  %wanted = load i64, i64* %spec.axis
  %same = icmp eq i64 %length, %wanted
  %axis.next = add i64 %axis, 1
  br i1 %same, label %axes, label %unfit
shaped:
  %is.single = icmp eq i64 %extra, 0
  br i1 %is.single, label %single, label %batch
single:
  ret i64 -1
batch:
  %rows = load i64, i64* %shape
  ret i64 %rows
unfit:
  ret i64 -2
}

; The number of rows that an array has in memory, from what @rows_of says.
define internal i64 @stored(i64 %rows) nounwind {
  %is.single = icmp slt i64 %rows, 0
  %count = select i1 %is.single, i64 1, i64 %rows
  ret i64 %count
}

; Whether a result of these rows may be written into `array`. It must not overlap the `before`
; arrays that precede it.
define internal i1 @takes(%Array* %array, %Table* %table, i64 %rows, i64 %before,
                          double** %arrays, i64* %lengths) nounwind {
start:
  %spec = getelementptr %Table, %Table* %table, i64 0, i32 7, i64 %before
  %its.rows = call i64 @rows_of(%Array* %array, %Spec* %spec)
  %fits = icmp eq i64 %its.rows, %rows
  br i1 %fits, label %flagged, label %no
flagged:
  %array.flags = getelementptr %Array, %Array* %array, i64 0, i32 8
  %flags = load i32, i32* %array.flags
  %needed = and i32 %flags, 1280  ; writable and aligned
  %is.writable = icmp eq i32 %needed, 1280
  %array.data = getelementptr %Array, %Array* %array, i64 0, i32 2
  %data = load double*, double** %array.data
  %spec.size = getelementptr %Spec, %Spec* %spec, i64 0, i32 1
  %size = load i64, i64* %spec.size
  %count = call i64 @stored(i64 %rows)
  %doubles = mul i64 %count, %size
  %end = getelementptr double, double* %data, i64 %doubles
  br i1 %is.writable, label %other, label %no
other:
  %k = phi i64 [0, %flagged], [%k.next, %apart]
  %arrays.k = getelementptr double*, double** %arrays, i64 %k
  %other.data = load double*, double** %arrays.k
  %lengths.k = getelementptr i64, i64* %lengths, i64 %k
  %other.rows = load i64, i64* %lengths.k
  %other.count = call i64 @stored(i64 %other.rows)
  %sizes.k = getelementptr %Table, %Table* %table, i64 0, i32 7, i64 %k, i32 1
  %other.size = load i64, i64* %sizes.k
  %other.doubles = mul i64 %other.count, %other.size
  %other.end = getelementptr double, double* %other.data, i64 %other.doubles
  %starts.before = icmp ult double* %data, %other.end
  %ends.after = icmp ugt double* %end, %other.data
  %overlaps = and i1 %starts.before, %ends.after
  br i1 %overlaps, label %no, label %apart
apart:
  %k.next = add i64 %k, 1
  %all.apart = icmp eq i64 %k.next, %before
  br i1 %all.apart, label %yes, label %other
yes:
  ret i1 true
no:
  ret i1 false
}

; Runs the rows of a batch without the GIL. Returns the job's status, or -1 after an exception.
define internal i64 @run_batch(%Table* %table, i64 %rows, i64 %count,
                               double** %arrays, i64* %lengths) nounwind {
start:
  %job = alloca %Job, align 64
  %argument = alloca i8*
  %table.batch = getelementptr %Table, %Table* %table, i64 0, i32 6
  %batch.address = load %Batch*, %Batch** %table.batch
  %batch = load %Batch, %Batch* %batch.address
  %table.parameters = getelementptr %Table, %Table* %table, i64 0, i32 2
  %parameters = load double*, double** %table.parameters
  %table.arguments = getelementptr %Table, %Table* %table, i64 0, i32 3
  %arguments = load i64, i64* %table.arguments
  %work = extractvalue %Batch %batch, 3
  %body = extractvalue %Batch %batch, 4
  %share = extractvalue %Batch %batch, 5
  %total = extractvalue %Batch %batch, 6
  %with.work = insertvalue %Head zeroinitializer, i64 %work, 0
  %with.body = insertvalue %Head %with.work, i64 %body, 1
  %with.parameters = insertvalue %Head %with.body, double* %parameters, 2
  %with.arguments = insertvalue %Head %with.parameters, i64 %arguments, 3
  %with.count = insertvalue %Head %with.arguments, i64 %count, 4
  %with.rows = insertvalue %Head %with.count, i64 %rows, 5
  %with.share = insertvalue %Head %with.rows, i64 %share, 6
  %head = insertvalue %Head %with.share, i64 %total, 7
  %job.head = getelementptr %Job, %Job* %job, i64 0, i32 0
  store %Head %head, %Head* %job.head
  br label %operand
operand:
  %i = phi i64 [0, %start], [%i.next, %operand]
  %arrays.i = getelementptr double*, double** %arrays, i64 %i
  %data = load double*, double** %arrays.i
  %lengths.i = getelementptr i64, i64* %lengths, i64 %i
  %length = load i64, i64* %lengths.i
  %sizes.i = getelementptr %Table, %Table* %table, i64 0, i32 7, i64 %i, i32 1
  %size = load i64, i64* %sizes.i
  %is.shared = icmp slt i64 %length, 0
  %stride = select i1 %is.shared, i64 0, i64 %size
  %with.data = insertvalue %Operand undef, double* %data, 0
  %with.stride = insertvalue %Operand %with.data, i64 %stride, 1
  %whole = insertvalue %Operand %with.stride, i64 %size, 2
  %job.operand = getelementptr %Job, %Job* %job, i64 0, i32 1, i64 %i
  store %Operand %whole, %Operand* %job.operand
  %i.next = add i64 %i, 1
  %all.listed = icmp eq i64 %i.next, %count
  br i1 %all.listed, label %threads, label %operand
threads:
  %rows.each = extractvalue %Batch %batch, 2
  %helpers = udiv i64 %rows, %rows.each
  %is.small = icmp eq i64 %helpers, 0
  br i1 %is.small, label %run, label %ask
ask:
  %number = call i8* @PyLong_FromSsize_t(i64 %helpers)
  store i8* %number, i8** %argument
  %no.number = icmp eq i8* %number, null
  br i1 %no.number, label %failed, label %waking
waking:
  %wake = extractvalue %Batch %batch, 1
  %answer = call i8* @robodyn_vectorcall(i8* %wake, i8** %argument, i64 1, %Tuple* null)
  call void @Py_DecRef(i8* %number)
  call void @Py_DecRef(i8* %answer)
  %is.helped = icmp eq i8* %answer, @robodyn_true
  %helped = zext i1 %is.helped to i64
  %no.answer = icmp eq i8* %answer, null
  br i1 %no.answer, label %failed, label %run
run:
  %shared = phi i64 [0, %threads], [%helped, %waking]
  %runner = extractvalue %Batch %batch, 0
  %thread = call i8* @PyEval_SaveThread()
  call void %runner(%Job* %job, i64 %shared)
  call void @PyEval_RestoreThread(i8* %thread)
  %job.status = getelementptr %Head, %Head* %job.head, i64 0, i32 9
  %status = load i64, i64* %job.status
  %no.memory = icmp ugt i64 %status, 1
  br i1 %no.memory, label %exhausted, label %done
done:
  ret i64 %status
exhausted:
  call i8* @PyErr_NoMemory()
  br label %failed
failed:
  ret i64 -1
}

; The results, in `out` unless that is null; or null after an exception; or 1, if it declines. It
; does so too if the first argument has a zero at the index `nonzero`, unless that is negative.
define i8* @attempt(%Table* %table, i8** %arguments, i8* %out, i64 %nonzero) nounwind {
start:
  %arrays = alloca double*, i64 $MAX_ARRAYS
  %lengths = alloca i64, i64 $MAX_ARRAYS  ; as @rows_of gives them
  %shape = alloca [3 x i64]
  %table.count = getelementptr %Table, %Table* %table, i64 0, i32 3
  %count = load i64, i64* %table.count
  %table.results = getelementptr %Table, %Table* %table, i64 0, i32 4
  %results = load i64, i64* %table.results
  %table.finite = getelementptr %Table, %Table* %table, i64 0, i32 5
  %finite = load i64, i64* %table.finite
  br label %argument

argument:
  %i = phi i64 [0, %start], [%i.next, %accepted]
  %rows.before = phi i64 [-1, %start], [%rows, %accepted]
  %arguments.i = getelementptr i8*, i8** %arguments, i64 %i
  %object = load i8*, i8** %arguments.i
  %array = bitcast i8* %object to %Array*
  %spec = getelementptr %Table, %Table* %table, i64 0, i32 7, i64 %i
  %length = call i64 @rows_of(%Array* %array, %Spec* %spec)
  %is.unfit = icmp eq i64 %length, -2
  br i1 %is.unfit, label %decline, label %fit
fit:
  %array.data = getelementptr %Array, %Array* %array, i64 0, i32 2
  %data = load double*, double** %array.data
  %spec.size = getelementptr %Spec, %Spec* %spec, i64 0, i32 1
  %whole = load i64, i64* %spec.size
  %size = mul i64 %whole, %finite
  %is.single = icmp eq i64 %length, -1
  br i1 %is.single, label %entries, label %batched
batched:  ; whose entries are checked on their way into the lanes
  %is.first = icmp eq i64 %rows.before, -1
  %is.same = icmp eq i64 %rows.before, %length
  %agrees = or i1 %is.first, %is.same
  br i1 %agrees, label %accepted, label %decline
entries:
  %k = phi i64 [0, %fit], [%k.next, %entry]
  %entries.done = icmp eq i64 %k, %size
  br i1 %entries.done, label %accepted, label %entry
entry:
  %data.k = getelementptr double, double* %data, i64 %k
  %x = load double, double* %data.k, align 1
  %magnitude = call double @llvm.fabs.f64(double %x)
  %is.finite = fcmp olt double %magnitude, $LARGEST
  %k.next = add i64 %k, 1
  br i1 %is.finite, label %entries, label %decline
accepted:
  %rows = phi i64 [%length, %batched], [%rows.before, %entries]
  %arrays.i = getelementptr double*, double** %arrays, i64 %i
  store double* %data, double** %arrays.i
  %lengths.i = getelementptr i64, i64* %lengths, i64 %i
  store i64 %length, i64* %lengths.i
  %i.next = add i64 %i, 1
  %all.accepted = icmp eq i64 %i.next, %count
  br i1 %all.accepted, label %guarded, label %argument

guarded:
  %is.batch = icmp sge i64 %rows, 0
  %is.free = icmp slt i64 %nonzero, 0
  br i1 %is.free, label %sound, label %guard
guard:
  %first = load double*, double** %arrays
  %first.length = load i64, i64* %lengths
  %first.rows = call i64 @stored(i64 %first.length)
  %sizes.first = getelementptr %Table, %Table* %table, i64 0, i32 7, i64 0, i32 1
  %first.size = load i64, i64* %sizes.first
  %first.end = mul i64 %first.rows, %first.size
  br label %guards
guards:
  %at.guard = phi i64 [%nonzero, %guard], [%at.next, %guard.row]
  %guards.done = icmp sge i64 %at.guard, %first.end
  br i1 %guards.done, label %sound, label %guard.row
guard.row:
  %first.at = getelementptr double, double* %first, i64 %at.guard
  %w = load double, double* %first.at, align 1
  %is.zero = fcmp oeq double %w, 0.0
  %at.next = add i64 %at.guard, %first.size
  br i1 %is.zero, label %decline, label %guards

sound:
  br i1 %is.batch, label %built, label %allocate
built:
  %table.batch = getelementptr %Table, %Table* %table, i64 0, i32 6
  %batch = load %Batch*, %Batch** %table.batch
  %batch.run = getelementptr %Batch, %Batch* %batch, i64 0, i32 0
  %runner = load void (%Job*, i64)*, void (%Job*, i64)** %batch.run
  %is.built = icmp ne void (%Job*, i64)* %runner, null
  br i1 %is.built, label %allocate, label %decline

allocate:
  %is.given = icmp ne i8* %out, null
  %out.tuple = bitcast i8* %out to %Tuple*
  %is.alone = icmp eq i64 %results, 1
  br i1 %is.alone, label %result, label %several
several:
  br i1 %is.given, label %given.type, label %new.tuple
given.type:
  %out.type = getelementptr %Tuple, %Tuple* %out.tuple, i64 0, i32 1
  %type = load i8*, i8** %out.type
  %is.tuple = icmp eq i8* %type, @robodyn_tuple
  br i1 %is.tuple, label %given.length, label %decline
given.length:
  %out.length = getelementptr %Tuple, %Tuple* %out.tuple, i64 0, i32 2
  %items = load i64, i64* %out.length
  %is.enough = icmp eq i64 %items, %results
  br i1 %is.enough, label %result, label %decline
new.tuple:
  %made.tuple = call i8* @PyTuple_New(i64 %results)
  %no.tuple = icmp eq i8* %made.tuple, null
  br i1 %no.tuple, label %failed, label %result

result:
  %tuple = phi i8* [null, %allocate], [null, %given.length], [%made.tuple, %new.tuple], [%tuple, %placed]
  %j = phi i64 [0, %allocate], [0, %given.length], [0, %new.tuple], [%j.next, %placed]
  %at = add i64 %count, %j
  br i1 %is.given, label %given, label %make
given:
  br i1 %is.alone, label %offered, label %given.item
given.item:
  %out.item = getelementptr %Tuple, %Tuple* %out.tuple, i64 0, i32 3, i64 %j
  %item = load i8*, i8** %out.item
  br label %offered
offered:
  %offer = phi i8* [%out, %given], [%item, %given.item]
  %offer.array = bitcast i8* %offer to %Array*
  %takes = call i1 @takes(%Array* %offer.array, %Table* %table, i64 %rows, i64 %at,
                          double** %arrays, i64* %lengths)
  br i1 %takes, label %placed, label %decline
make:
  %result.spec = getelementptr %Table, %Table* %table, i64 0, i32 7, i64 %at
  %wanted = load %Spec, %Spec* %result.spec
  %rank = extractvalue %Spec %wanted, 0
  %height = extractvalue %Spec %wanted, 2, 0
  %width = extractvalue %Spec %wanted, 2, 1
  %with.rows = insertvalue [3 x i64] undef, i64 %rows, 0
  %with.height = insertvalue [3 x i64] %with.rows, i64 %height, 1
  %with.width = insertvalue [3 x i64] %with.height, i64 %width, 2
  store [3 x i64] %with.width, [3 x i64]* %shape
  %extra = zext i1 %is.batch to i64
  %skipped = xor i64 %extra, 1
  %axes = getelementptr [3 x i64], [3 x i64]* %shape, i64 0, i64 %skipped
  %ndim.wide = add i64 %rank, %extra
  %ndim = trunc i64 %ndim.wide to i32
  %new = call i8* @robodyn_array_new(i8* @robodyn_ndarray, i32 %ndim, i64* %axes,
      i32 12, i64* null, i8* null, i32 0, i32 0, i8* null)  ; 12: NPY_DOUBLE
  %no.array = icmp eq i8* %new, null
  br i1 %no.array, label %release, label %made
made:
  br i1 %is.alone, label %placed, label %listed
listed:
  call i32 @PyTuple_SetItem(i8* %tuple, i64 %j, i8* %new)
  br label %placed
placed:
  %last = phi i8* [%offer, %offered], [%new, %made], [%new, %listed]
  %last.array = bitcast i8* %last to %Array*
  %last.data = getelementptr %Array, %Array* %last.array, i64 0, i32 2
  %output = load double*, double** %last.data
  %arrays.at = getelementptr double*, double** %arrays, i64 %at
  store double* %output, double** %arrays.at
  %lengths.at = getelementptr i64, i64* %lengths, i64 %at
  store i64 %rows, i64* %lengths.at
  %j.next = add i64 %j, 1
  %all.placed = icmp eq i64 %j.next, %results
  br i1 %all.placed, label %ready, label %result

ready:
  %own = select i1 %is.alone, i8* %last, i8* %tuple
  %returned = select i1 %is.given, i8* %out, i8* %own
  br i1 %is.given, label %keep, label %run
keep:
  call void @Py_IncRef(i8* %out)
  br label %run
run:
  br i1 %is.batch, label %run.rows, label %run.one
run.one:
  %table.parameters = getelementptr %Table, %Table* %table, i64 0, i32 2
  %parameters = load double*, double** %table.parameters
  %arrays.last = getelementptr double*, double** %arrays.at, i64 1
  store double* %parameters, double** %arrays.last
  %table.body = getelementptr %Table, %Table* %table, i64 0, i32 0
  %body = load void (double**)*, void (double**)** %table.body
  call void %body(double** %arrays)
  br label %done
run.rows:
  %all = add i64 %count, %results
  %status = call i64 @run_batch(%Table* %table, i64 %rows, i64 %all, double** %arrays, i64* %lengths)
  %is.fine = icmp eq i64 %status, 0
  br i1 %is.fine, label %done, label %spoilt
done:
  ret i8* %returned
spoilt:
  call void @Py_DecRef(i8* %returned)
  %has.raised = icmp slt i64 %status, 0
  br i1 %has.raised, label %failed, label %decline
release:
  call void @Py_DecRef(i8* %tuple)
  br label %failed
failed:
  ret i8* null
decline:
  ret i8* inttoptr (i64 1 to i8*)
}

; A METH_FASTCALL function of a kernel's arguments. `self` is an ndarray that holds the table.
define i8* @enter(%Array* %self, i8** %arguments, i64 %given) nounwind {
start:
  %self.data = getelementptr %Array, %Array* %self, i64 0, i32 2
  %self.doubles = load double*, double** %self.data
  %table = bitcast double* %self.doubles to %Table*
  %table.count = getelementptr %Table, %Table* %table, i64 0, i32 3
  %count = load i64, i64* %table.count
  %counted = icmp eq i64 %given, %count
  br i1 %counted, label %try, label %slow
try:
  %result = call i8* @attempt(%Table* %table, i8** %arguments, i8* null, i64 -1)
  %is.declined = icmp eq i8* %result, inttoptr (i64 1 to i8*)
  br i1 %is.declined, label %slow, label %done
done:
  ret i8* %result
slow:
  %table.fallback = getelementptr %Table, %Table* %table, i64 0, i32 1
  %fallback = load i8*, i8** %table.fallback
  %answer = call i8* @robodyn_vectorcall(i8* %fallback, i8** %arguments, i64 %given, %Tuple* null)
  ret i8* %answer
}
