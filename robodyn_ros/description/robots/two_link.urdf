<?xml version="1.0"?>
<!--
  The textbook planar arm: two thin uniform rods of 1 m and 1 kg, along x at q = 0.
  It moves in the x-y plane, so gravity along z puts no torque on its joints.
-->
<robot name="two_link">
  <material name="shell"><color rgba="0.9 0.9 0.9 1"/></material>
  <material name="trim"><color rgba="0.85 0.45 0.15 1"/></material>

  <link name="base_link"/>

  <joint name="joint1" type="revolute">
    <parent link="base_link"/>
    <child link="link1"/>
    <origin xyz="0 0 0" rpy="0 0 0"/>
    <axis xyz="0 0 1"/>
    <limit lower="-6.283185307179586" upper="6.283185307179586" velocity="10" effort="200"/>
  </joint>
  <link name="link1">
    <inertial>
      <mass value="1"/>
      <origin xyz="0.5 0 0"/>
      <inertia ixx="0" iyy="0.08333333333333333" izz="0.08333333333333333" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0" rpy="0 0 0"/>
      <geometry><cylinder radius="0.05" length="0.08"/></geometry>
      <material name="trim"/>
    </visual>
    <visual>
      <origin xyz="0.5 0 0" rpy="0 1.5708 0"/>
      <geometry><cylinder radius="0.025" length="1"/></geometry>
      <material name="shell"/>
    </visual>
    <cover version="1">
      <capsule from="0 0 0" to="0 0 0" radius="0.065"/>
      <capsule from="0 0 0" to="1 0 0" radius="0.026"/>
    </cover>
  </link>

  <joint name="joint2" type="revolute">
    <parent link="link1"/>
    <child link="link2"/>
    <origin xyz="1 0 0" rpy="0 0 0"/>
    <axis xyz="0 0 1"/>
    <limit lower="-6.283185307179586" upper="6.283185307179586" velocity="10" effort="200"/>
  </joint>
  <link name="link2">
    <inertial>
      <mass value="1"/>
      <origin xyz="0.5 0 0"/>
      <inertia ixx="0" iyy="0.08333333333333333" izz="0.08333333333333333" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0" rpy="0 0 0"/>
      <geometry><cylinder radius="0.05" length="0.08"/></geometry>
      <material name="trim"/>
    </visual>
    <visual>
      <origin xyz="0.5 0 0" rpy="0 1.5708 0"/>
      <geometry><cylinder radius="0.025" length="1"/></geometry>
      <material name="shell"/>
    </visual>
    <cover version="1">
      <capsule from="0 0 0" to="0 0 0" radius="0.065"/>
      <capsule from="0 0 0" to="1 0 0" radius="0.026"/>
    </cover>
  </link>

  <joint name="tool_joint" type="fixed">
    <parent link="link2"/>
    <child link="tool"/>
    <origin xyz="1 0 0" rpy="0 0 0"/>
  </joint>
  <link name="tool"/>
</robot>
