<?xml version="1.0"?>
<configuration>
  <property><name>yarn.scheduler.capacity.legacy-queue-mode.enabled</name><value>false</value></property>
  <property><name>yarn.scheduler.capacity.root.queues</name><value>etl,ml,users</value></property>
  <property><name>yarn.scheduler.capacity.root.etl.capacity</name><value>[memory=10240,vcores=10]</value></property>
  <property><name>yarn.scheduler.capacity.root.etl.maximum-capacity</name><value>[memory=50%,vcores=40]</value></property>
  <property><name>yarn.scheduler.capacity.root.ml.capacity</name><value>[memory=25%,vcores=2w]</value></property>
  <property><name>yarn.scheduler.capacity.root.users.capacity</name><value>1w</value></property>
</configuration>
