<?xml version="1.0"?>
<!DOCTYPE configuration [<!ENTITY weight "3w">]>
<configuration>
  <property><name>yarn.scheduler.capacity.resource-calculator</name><value>org.apache.hadoop.yarn.util.resource.DominantResourceCalculator</value></property>
  <property><name>yarn.scheduler.capacity.root.queues</name><value>etl,users</value></property>
  <property><name>yarn.scheduler.capacity.root.ordering-policy</name><value>priority-utilization</value></property>
  <property><name>yarn.scheduler.capacity.root.etl.capacity</name><value>&weight;</value></property>
  <property><name>yarn.scheduler.capacity.root.etl.priority</name><value>1</value></property>
  <property><name>yarn.scheduler.capacity.root.etl.queues</name><value>daily</value></property>
  <property><name>yarn.scheduler.capacity.root.etl.daily.capacity</name><value>${yarn.scheduler.capacity.root.etl.capacity}</value></property>
  <property><name>yarn.scheduler.capacity.root.users.capacity</name><value><![CDATA[1w]]></value></property>
  <property><name>yarn.scheduler.capacity.root.users.auto-queue-creation-v2.enabled</name><value>true</value></property>
  <property><name>yarn.scheduler.capacity.root.users.auto-queue-creation-v2.template.capacity</name><value>2w</value></property>
</configuration>
