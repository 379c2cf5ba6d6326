<?xml version="1.0"?>
<package format="3">
  <name>control_msgs</name>
  <version>0.0.0</version>
  <description>For tests alone: four types that are on the wire what control_msgs has in Jazzy</description>
  <maintainer email="maintainers@example.org">The robodyn_ros maintainers</maintainer>
  <license>Apache-2.0</license>
  <member_of_group>rosidl_interface_packages</member_of_group>
</package>
