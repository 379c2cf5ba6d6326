; Shares a job of batch.ll with helper threads. The caller works too and never waits for a helper to
; arrive, so a job ends even if none does.

%Job = type { void (%Job*, i1)* }

@posted = global i64 0, align 64  ; the job that helpers may join, or 0
@serial = global i64 0  ; counts the jobs posted
@inside = global i64 0, align 64  ; helpers that may be reading the job

declare i32 @sched_yield()

define internal void @work_on(i64 %address, i1 %helping) nounwind {
  %job = inttoptr i64 %address to %Job*
  %job.work = getelementptr %Job, %Job* %job, i64 0, i32 0
  %work = load void (%Job*, i1)*, void (%Job*, i1)** %job.work
  call void %work(%Job* %job, i1 %helping)
  ret void
}

define void @run(i64 %job, i64 %shared) nounwind {
start:
  %wants.help = icmp ne i64 %shared, 0
  br i1 %wants.help, label %post, label %alone
post:
  %attempt = cmpxchg i64* @posted, i64 0, i64 %job seq_cst seq_cst
  %is.posted = extractvalue { i64, i1 } %attempt, 1
  br i1 %is.posted, label %together, label %alone
alone:
  call void @work_on(i64 %job, i1 false)
  ret void
together:
  atomicrmw add i64* @serial, i64 1 seq_cst
  call void @work_on(i64 %job, i1 false)
  store atomic i64 0, i64* @posted seq_cst, align 8
  br label %drain
drain:
  %helpers = load atomic i64, i64* @inside seq_cst, align 8
  %drained = icmp eq i64 %helpers, 0
  br i1 %drained, label %end, label %wait
wait:
  call i32 @sched_yield()
  br label %drain
end:
  ret void
}

; Joins each job that is posted, and returns after %patience looks in a row without one.
define void @help(i64 %patience) nounwind {
start:
  br label %look
look:
  %seen = phi i64 [-1, %start], [%seen, %idle], [%now, %leave]
  %looks = phi i64 [0, %start], [%looks.next, %idle], [0, %leave]
  %now = load atomic i64, i64* @serial seq_cst, align 8
  %is.new = icmp ne i64 %now, %seen
  br i1 %is.new, label %join, label %idle
idle:
  call i32 @sched_yield()
  %looks.next = add i64 %looks, 1
  %bored = icmp sge i64 %looks.next, %patience
  br i1 %bored, label %end, label %look
join:
  atomicrmw add i64* @inside, i64 1 seq_cst
  %job = load atomic i64, i64* @posted seq_cst, align 8
  %is.open = icmp ne i64 %job, 0
  br i1 %is.open, label %work, label %leave
work:
  call void @work_on(i64 %job, i1 true)
  br label %leave
leave:
  atomicrmw sub i64* @inside, i64 1 seq_cst
  br label %look
end:
  ret void
}

; A forked child has none of its parent's threads.
define void @forget() nounwind {
  store i64 0, i64* @posted
  store i64 0, i64* @inside
  ret void
}
