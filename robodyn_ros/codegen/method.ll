; A method whose usual calls reach its kernel without a line of Python. See methods.py.

%Array = type { [$HEAD x i8], i8*, %Method* }
;               object head, type, data
%Tuple = type { [$HEAD x i8], i8*, i64, [0 x i8*] }
;               object head, type, length, items
%Method = type { i8*, i64, i64, i8*, i8*, i8*, [2 x %Choice], i8*, %Keys* }
;                the function in Python, the kernel's arguments, `nonzero` for @attempt,
;                None, the name "out", the name of the option or null, the option's choices,
;                the function that adds keys or null, the newest keys or null
%Choice = type { i8*, i8*, i8* }
;                the option's value, the table of entry.ll or null, the function that fills that in
%Keys = type { %Keys*, i8*, i64, [0 x i8*] }
;              older ones or null, the table of entry.ll, the count of keys, the keys

@robodyn_dict = external global i8
declare i8* @PyDict_Copy(i8*)
declare i64 @PyDict_Size(i8*)
declare i8* @PyDict_GetItem(i8*, i8*)
declare void @Py_DecRef(i8*)
declare i8* @robodyn_attempt(i8*, i8**, i8*, i64)
declare i8* @robodyn_vectorcall(i8*, i8**, i64, %Tuple*)

; The table for the keys of `dict`, whose values then follow the first `count` arrays; or null.
define internal i8* @spread(%Keys* %newest, i8* %dict, i8** %arrays, i64 %count) nounwind {
start:
  %size = call i64 @PyDict_Size(i8* %dict)
  br label %entry
entry:
  %keys = phi %Keys* [%newest, %start], [%older, %compare], [%older, %key]
  %is.last = icmp eq %Keys* %keys, null
  br i1 %is.last, label %none, label %compare
compare:
  %fields = load %Keys, %Keys* %keys
  %older = extractvalue %Keys %fields, 0
  %length = extractvalue %Keys %fields, 2
  %as.many = icmp eq i64 %length, %size
  br i1 %as.many, label %test, label %entry
test:
  %k = phi i64 [0, %compare], [%k.next, %key]
  %all.found = icmp eq i64 %k, %length
  br i1 %all.found, label %found, label %key
key:
  %keys.k = getelementptr %Keys, %Keys* %keys, i64 0, i32 3, i64 %k
  %name = load i8*, i8** %keys.k
  %value = call i8* @PyDict_GetItem(i8* %dict, i8* %name)
  %at = add i64 %count, %k
  %arrays.at = getelementptr i8*, i8** %arrays, i64 %at
  store i8* %value, i8** %arrays.at
  %k.next = add i64 %k, 1
  %is.missing = icmp eq i8* %value, null
  br i1 %is.missing, label %entry, label %test
found:
  %table = extractvalue %Keys %fields, 1
  ret i8* %table
none:
  ret i8* null
}

; A METH_FASTCALL | METH_KEYWORDS function of the instance and the method's arguments. Names and
; choices are compared by identity, which holds for the literals of any Python source.
define i8* @enter(%Array* %self, i8** %arguments, i64 %given, %Tuple* %names) nounwind {
start:
  %arrays = alloca i8*, i64 $MAX_ARRAYS
  %self.data = getelementptr %Array, %Array* %self, i64 0, i32 2
  %address = load %Method*, %Method** %self.data
  %method = load %Method, %Method* %address
  %function = extractvalue %Method %method, 0
  %count = extractvalue %Method %method, 1
  %option = extractvalue %Method %method, 5
  %default = extractvalue %Method %method, 6, 0, 0
  %nonzero = extractvalue %Method %method, 2
  %after.self = getelementptr i8*, i8** %arguments, i64 1
  %further = sub i64 %given, %count
  switch i64 %further, label %slow [i64 1, label %named  i64 2, label %positional]
positional:
  %has.option = icmp ne i8* %option, null
  %last = sub i64 %given, 1
  %arguments.last = getelementptr i8*, i8** %arguments, i64 %last
  %passed = load i8*, i8** %arguments.last
  br i1 %has.option, label %named, label %slow

named:
  %value.first = phi i8* [%default, %start], [%passed, %positional]
  %open.option = phi i8* [%option, %start], [null, %positional]
  %no.names = icmp eq %Tuple* %names, null
  br i1 %no.names, label %choose, label %keywords
keywords:
  %n = phi i64 [0, %named], [%n.next, %keyword]
  %out.so.far = phi i8* [null, %named], [%out.next, %keyword]
  %value.so.far = phi i8* [%value.first, %named], [%value.next, %keyword]
  %names.length = getelementptr %Tuple, %Tuple* %names, i64 0, i32 2
  %length = load i64, i64* %names.length
  %all.read = icmp eq i64 %n, %length
  br i1 %all.read, label %choose, label %keyword
keyword:
  %names.n = getelementptr %Tuple, %Tuple* %names, i64 0, i32 3, i64 %n
  %name = load i8*, i8** %names.n
  %at = add i64 %given, %n
  %arguments.at = getelementptr i8*, i8** %arguments, i64 %at
  %object = load i8*, i8** %arguments.at
  %none = extractvalue %Method %method, 3
  %is.none = icmp eq i8* %object, %none
  %array = select i1 %is.none, i8* null, i8* %object
  %out.name = extractvalue %Method %method, 4
  %is.out = icmp eq i8* %name, %out.name
  %out.next = select i1 %is.out, i8* %array, i8* %out.so.far
  %is.option = icmp eq i8* %name, %open.option
  %value.next = select i1 %is.option, i8* %object, i8* %value.so.far
  %n.next = add i64 %n, 1
  %is.known = or i1 %is.out, %is.option
  br i1 %is.known, label %keywords, label %slow

choose:
  %out = phi i8* [null, %named], [%out.so.far, %keywords]
  %value = phi i8* [%value.first, %named], [%value.so.far, %keywords]
  %is.other = icmp ne i8* %value, %default
  %index = zext i1 %is.other to i64
  %method.choice = getelementptr %Method, %Method* %address, i64 0, i32 6, i64 %index
  %choice = load %Choice, %Choice* %method.choice
  %wanted = extractvalue %Choice %choice, 0
  %is.choice = icmp eq i8* %value, %wanted
  br i1 %is.choice, label %chosen, label %keyed
chosen:
  %table = extractvalue %Choice %choice, 1
  %link = extractvalue %Choice %choice, 2
  %is.linked = icmp ne i8* %table, null
  br i1 %is.linked, label %try, label %slow
try:
  %plain = call i8* @robodyn_attempt(i8* %table, i8** %after.self, i8* %out, i64 %nonzero)
  br label %tried

keyed:
  %add.keys = extractvalue %Method %method, 7
  %takes.keys = icmp ne i8* %add.keys, null
  %value.object = bitcast i8* %value to %Tuple*
  %value.type = getelementptr %Tuple, %Tuple* %value.object, i64 0, i32 1
  %type = load i8*, i8** %value.type
  %is.dict = icmp eq i8* %type, @robodyn_dict
  %is.keyed = and i1 %takes.keys, %is.dict
  br i1 %is.keyed, label %copy, label %slow
copy:  ; which keeps the arrays alive while a batch runs without the GIL
  %dict = call i8* @PyDict_Copy(i8* %value)
  %no.memory = icmp eq i8* %dict, null
  br i1 %no.memory, label %tried, label %state
state:
  %i = phi i64 [0, %copy], [%i.next, %state]
  %from = getelementptr i8*, i8** %after.self, i64 %i
  %to = getelementptr i8*, i8** %arrays, i64 %i
  %argument = load i8*, i8** %from
  store i8* %argument, i8** %to
  %i.next = add i64 %i, 1
  %all.copied = icmp eq i64 %i.next, %count
  br i1 %all.copied, label %look, label %state
look:
  %newest = extractvalue %Method %method, 8
  %its.table = call i8* @spread(%Keys* %newest, i8* %dict, i8** %arrays, i64 %count)
  %is.new = icmp eq i8* %its.table, null
  br i1 %is.new, label %new.keys, label %try.keyed
new.keys:
  call void @Py_DecRef(i8* %dict)
  br label %slow
try.keyed:
  %with.keys = call i8* @robodyn_attempt(i8* %its.table, i8** %arrays, i8* %out, i64 %nonzero)
  call void @Py_DecRef(i8* %dict)
  br label %tried

tried:
  %result = phi i8* [%plain, %try], [null, %copy], [%with.keys, %try.keyed]
  %is.declined = icmp eq i8* %result, inttoptr (i64 1 to i8*)
  br i1 %is.declined, label %slow, label %done
done:
  ret i8* %result

slow:
  %fallback = phi i8* [%function, %start], [%function, %positional], [%function, %keyword],
                      [%function, %keyed], [%link, %chosen], [%add.keys, %new.keys],
                      [%function, %tried]
  %answer = call i8* @robodyn_vectorcall(i8* %fallback, i8** %arguments, i64 %given, %Tuple* %names)
  ret i8* %answer
}
