<?xml version="1.0"?>
<!-- The UR5e with a simple gripper, whose joint is named finger. -->
<robot name="ur5e_gripper" xmlns:xacro="http://www.ros.org/wiki/xacro">
  <xacro:include filename="ur5e.urdf"/>
  <xacro:include filename="fingers.urdf"/>

  <joint name="tool0-palm" type="fixed">
    <parent link="tool0"/>
    <child link="palm"/>
  </joint>
  <link name="palm">
    <inertial>
      <mass value="0.6"/>
      <origin xyz="0 0 0.03"/>
      <inertia ixx="7.9e-4" iyy="3.1e-4" izz="7.3e-4" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0.03"/>
      <geometry><box size="0.05 0.11 0.06"/></geometry>
      <material name="shell"/>
    </visual>
    <cover version="1">
      <capsule from="-0.0125 -0.048 0.015" to="-0.0125 0.048 0.015" radius="0.021"/>
      <capsule from="-0.0125 -0.048 0.045" to="-0.0125 0.048 0.045" radius="0.021"/>
      <capsule from="0.0125 -0.048 0.015" to="0.0125 0.048 0.015" radius="0.021"/>
      <capsule from="0.0125 -0.048 0.045" to="0.0125 0.048 0.045" radius="0.021"/>
    </cover>
  </link>

  <joint name="palm-grasp" type="fixed">
    <parent link="palm"/>
    <child link="grasp"/>
    <origin xyz="0 0 0.103"/>
  </joint>
</robot>
