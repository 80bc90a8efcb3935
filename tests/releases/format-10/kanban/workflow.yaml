name: custom
initial: todo
statuses:
- id: todo
  label: todo
- id: doing
  label: Being done
  active: true
- id: review
  label: review
- id: done
  label: done
  terminal: true
- id: dropped
  label: dropped
  terminal: true
  failure: true
transitions:
  todo:
  - doing
  - dropped
  doing:
  - todo
  - review
  - done
  review:
  - doing
  - done
  done: []
  dropped: []
on_claim: doing
on_release: todo
on_done: review
on_merge: done
