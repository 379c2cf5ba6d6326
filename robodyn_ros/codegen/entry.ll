; The way from Python into any kernel: a METH_FASTCALL function. A name after a dollar sign is
; filled in by runtime.py.
;
; It reads the fields of each ndarray directly. Arguments that are anything but contiguous, finite
; doubles of the exact shape go to the kernel's Python fallback, which converts them or raises.

%Array = type { [$HEAD x i8], i8*, double*, i32, i64*, i64*, i8*, %Descr*, i32 }
;               object head, type, data, ndim, shape, strides, base, descr, flags
%Descr = type { [$HEAD x i8], i8*, i8*, i8, i8, i8 }
;               object head, type, scalar type, kind, type code, byte order
%Spec = type { i64, i64, [2 x i64] }
;              ndim, size, shape
%Table = type { void (double**)*, i8*, double*, i64, i64, i64, [0 x %Spec] }
;               body, fallback, parameters, arguments, results, whether they must be finite, specs

declare i8* @PyTuple_New(i64)
declare i32 @PyTuple_SetItem(i8*, i64, i8*)
declare i8* @PyObject_CallObject(i8*, i8*)
declare void @Py_IncRef(i8*)
declare void @Py_DecRef(i8*)
@robodyn_ndarray = external global i8  ; the type, which each process has at another address
declare i8* @robodyn_array_new(i8*, i32, i64*, i32, i64*, i8*, i32, i32, i8*)
declare double @llvm.fabs.f64(double)

define i8* @enter(%Array* %self, %Array** %arguments, i64 %given) nounwind {
start:
  %arrays = alloca double*, i64 $MAX_ARRAYS
  %self.data = getelementptr %Array, %Array* %self, i64 0, i32 2
  %self.doubles = load double*, double** %self.data
  %table = bitcast double* %self.doubles to %Table*
  %table.count = getelementptr %Table, %Table* %table, i64 0, i32 3
  %count = load i64, i64* %table.count
  %counted = icmp eq i64 %given, %count
  br i1 %counted, label %argument, label %slow

argument:
  %i = phi i64 [0, %start], [%i.next, %accepted]
  %arguments.i = getelementptr %Array*, %Array** %arguments, i64 %i
  %array = load %Array*, %Array** %arguments.i
  %array.type = getelementptr %Array, %Array* %array, i64 0, i32 1
  %type = load i8*, i8** %array.type
  %is.array = icmp eq i8* %type, @robodyn_ndarray
  br i1 %is.array, label %layout, label %slow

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
  %spec.ndim = getelementptr %Table, %Table* %table, i64 0, i32 6, i64 %i, i32 0
  %wanted.ndim = load i64, i64* %spec.ndim
  %same.ndim = icmp eq i64 %ndim, %wanted.ndim
  %is.real = and i1 %is.double, %is.native
  %is.packed = and i1 %is.contiguous, %same.ndim
  %is.plain = and i1 %is.real, %is.packed
  br i1 %is.plain, label %axes, label %slow

axes:
  %axis = phi i64 [0, %layout], [%axis.next, %extent]
  %axes.done = icmp eq i64 %axis, %ndim
  br i1 %axes.done, label %shaped, label %extent

extent:
  %array.shape = getelementptr %Array, %Array* %array, i64 0, i32 4
  %shape = load i64*, i64** %array.shape
  %shape.axis = getelementptr i64, i64* %shape, i64 %axis
  %length = load i64, i64* %shape.axis
  %spec.axis = getelementptr %Table, %Table* %table, i64 0, i32 6, i64 %i, i32 2, i64 %axis
  %wanted.length = load i64, i64* %spec.axis
  %same.length = icmp eq i64 %length, %wanted.length
  %axis.next = add i64 %axis, 1
  br i1 %same.length, label %axes, label %slow

shaped:
  %array.data = getelementptr %Array, %Array* %array, i64 0, i32 2
  %data = load double*, double** %array.data
  %spec.size = getelementptr %Table, %Table* %table, i64 0, i32 6, i64 %i, i32 1
  %whole = load i64, i64* %spec.size
  %table.finite = getelementptr %Table, %Table* %table, i64 0, i32 5
  %finite = load i64, i64* %table.finite
  %size = mul i64 %whole, %finite
  br label %entries

entries:
  %k = phi i64 [0, %shaped], [%k.next, %entry]
  %entries.done = icmp eq i64 %k, %size
  br i1 %entries.done, label %accepted, label %entry

entry:
  %data.k = getelementptr double, double* %data, i64 %k
  %x = load double, double* %data.k, align 1
  %magnitude = call double @llvm.fabs.f64(double %x)
  %is.finite = fcmp olt double %magnitude, $LARGEST
  %k.next = add i64 %k, 1
  br i1 %is.finite, label %entries, label %slow

accepted:
  %arrays.i = getelementptr double*, double** %arrays, i64 %i
  store double* %data, double** %arrays.i
  %i.next = add i64 %i, 1
  %all.accepted = icmp eq i64 %i.next, %count
  br i1 %all.accepted, label %allocate, label %argument

allocate:
  %table.results = getelementptr %Table, %Table* %table, i64 0, i32 4
  %results = load i64, i64* %table.results
  %is.single = icmp eq i64 %results, 1
  br i1 %is.single, label %result, label %several

several:
  %new.tuple = call i8* @PyTuple_New(i64 %results)
  %no.tuple = icmp eq i8* %new.tuple, null
  br i1 %no.tuple, label %failed, label %result

result:
  %tuple = phi i8* [null, %allocate], [%new.tuple, %several], [%tuple, %listed]
  %j = phi i64 [0, %allocate], [0, %several], [%j.next, %listed]
  %at = add i64 %count, %j
  %result.ndim = getelementptr %Table, %Table* %table, i64 0, i32 6, i64 %at, i32 0
  %rank.wide = load i64, i64* %result.ndim
  %rank = trunc i64 %rank.wide to i32
  %result.shape = getelementptr %Table, %Table* %table, i64 0, i32 6, i64 %at, i32 2, i64 0
  %new = call i8* @robodyn_array_new(i8* @robodyn_ndarray, i32 %rank,
      i64* %result.shape, i32 12, i64* null, i8* null, i32 0, i32 0, i8* null)  ; 12: NPY_DOUBLE
  %no.array = icmp eq i8* %new, null
  br i1 %no.array, label %release, label %made

made:
  %new.array = bitcast i8* %new to %Array*
  %new.data = getelementptr %Array, %Array* %new.array, i64 0, i32 2
  %output = load double*, double** %new.data
  %arrays.at = getelementptr double*, double** %arrays, i64 %at
  store double* %output, double** %arrays.at
  br i1 %is.single, label %run, label %listed

listed:
  call i32 @PyTuple_SetItem(i8* %tuple, i64 %j, i8* %new)
  %j.next = add i64 %j, 1
  %all.made = icmp eq i64 %j.next, %results
  br i1 %all.made, label %run, label %result

run:
  %returned = phi i8* [%new, %made], [%tuple, %listed]
  %table.parameters = getelementptr %Table, %Table* %table, i64 0, i32 2
  %parameters = load double*, double** %table.parameters
  %arrays.last = getelementptr double*, double** %arrays.at, i64 1
  store double* %parameters, double** %arrays.last
  %table.body = getelementptr %Table, %Table* %table, i64 0, i32 0
  %body = load void (double**)*, void (double**)** %table.body
  call void %body(double** %arrays)
  ret i8* %returned

release:
  call void @Py_DecRef(i8* %tuple)  ; takes null too
  br label %failed

failed:
  ret i8* null

slow:
  %packed = call i8* @PyTuple_New(i64 %given)
  %no.packed = icmp eq i8* %packed, null
  br i1 %no.packed, label %failed, label %packing

packing:
  %n = phi i64 [0, %slow], [%n.next, %pack]
  %all.packed = icmp eq i64 %n, %given
  br i1 %all.packed, label %delegate, label %pack

pack:
  %arguments.n = getelementptr %Array*, %Array** %arguments, i64 %n
  %item.array = load %Array*, %Array** %arguments.n
  %item = bitcast %Array* %item.array to i8*
  call void @Py_IncRef(i8* %item)
  call i32 @PyTuple_SetItem(i8* %packed, i64 %n, i8* %item)
  %n.next = add i64 %n, 1
  br label %packing

delegate:
  %table.fallback = getelementptr %Table, %Table* %table, i64 0, i32 1
  %fallback = load i8*, i8** %table.fallback
  %answer = call i8* @PyObject_CallObject(i8* %fallback, i8* %packed)
  call void @Py_DecRef(i8* %packed)
  ret i8* %answer
}
