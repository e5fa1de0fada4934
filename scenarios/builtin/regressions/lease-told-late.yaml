description: GFS's master is paused once it has logged a lease, and tells of it after its successor has granted another
seed: 3036029
duration: 53s
cluster: {tablet_servers: 2, chunkservers: 6, lock_replicas: 3, gfs_masters: 3}
workload:
  kind: list
  operations:
    - {at: 303ms, client: 3, op: increment, row: row034, column: 'f:n', delta: 1}
    - {at: 374ms, op: put, row: row007, column: 'f:q', value: v2.}
    - {at: 478ms, client: 1, op: increment, row: row010, column: 'f:n', delta: 1}
gfs_workload: 10s
faults:
  - {at: 11s, when: paxos-value-chosen, times: 2, do: pause, target: self, for: 35s}
