<?xml version="1.0" encoding="ISO-8859-1"?>
<allocations>
  <defaultQueueSchedulingPolicy>drf</defaultQueueSchedulingPolicy>
  <queueMaxResourcesDefault>90% cpu, 80% memory</queueMaxResourcesDefault>
  <queue name="root">
    <queue name="etl"><weight>2.5</weight><minResources>10240 mb, 10 vcores</minResources></queue>
    <pool name="ml">
      <maxResources>memory-mb=81920, vcores=60, yarn.io/gpu=2</maxResources>
      <queue name="train"><maxResources>50%</maxResources><maxRunningApps>3</maxRunningApps></queue>
      <queue name="serve"><weight>0</weight><allowPreemptionFrom>false</allowPreemptionFrom></queue>
    </pool>
    <queue name="users" type="parent"><maxChildResources>4096 mb, 4 vcores</maxChildResources></queue>
  </queue>
  <queuePlacementPolicy>
    <rule name="specified" create="false"/>
    <rule name="nestedUserQueue"><rule name="default" queue="users"/></rule>
  </queuePlacementPolicy>
</allocations>
