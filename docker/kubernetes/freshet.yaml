# The settings of all three roles. The databases' URLs and the token come from the secret `freshet`.
name: freshet
partitions: 2
standbys: 1
kafka:
  bootstrap.servers: kafka.kafka.svc:9092
