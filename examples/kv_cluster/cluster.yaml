# Three servers keep one store. Node 3's DPU is killed while its client writes, and each value that
# was acknowledged is then read from both of the others. Run: softdpu up cluster.yaml
timeout: 2m
processes:
  - name: dpu1
    node: 1
    side: dpu
    server: true
    options: [--allow, rdma.peer-gone]  # a write may be under way when node 3 dies
    command: ./kv_cluster serve 1 3
  - name: dpu2
    node: 2
    side: dpu
    server: true
    options: [--allow, rdma.peer-gone]
    wait: rdma:127.64.1.3:7000
    command: ./kv_cluster serve 2 3
  - name: dpu3
    node: 3
    side: dpu
    server: true
    wait: rdma:127.64.2.3:7000
    kill: output:writer3:100 values
    command: ./kv_cluster serve 3 3

  - name: writer1
    node: 1
    wait: comch:kv
    command: ./kv_cluster put one 300 > "$SOFTDPU_SCRATCH/keys1"
  - name: writer3
    node: 3
    options: [--allow, comch.peer-ended]
    wait: comch:kv
    command: ./kv_cluster put three 1000 > "$SOFTDPU_SCRATCH/keys3"
  - name: writer2
    node: 2
    wait: [comch:kv, exit:dpu3]
    command: ./kv_cluster put two 100 > "$SOFTDPU_SCRATCH/keys2"

  - name: reader1
    node: 1
    wait: [exit:writer1, exit:writer2, exit:writer3]
    command: cat "$SOFTDPU_SCRATCH"/keys* | ./kv_cluster check
  - name: reader2
    node: 2
    command: cat "$SOFTDPU_SCRATCH"/keys* | ./kv_cluster check
