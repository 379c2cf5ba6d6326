<?xml version="1.0"?>
<!-- A crank and rocker in the x-z plane, closed at q = 0. The crank turns all the way round. -->
<robot name="four_bar">
  <link name="base_link"/>

  <joint name="crank_joint" type="continuous">
    <parent link="base_link"/>
    <child link="crank"/>
    <origin xyz="0 0 0"/>
    <axis xyz="0 1 0"/>
    <limit effort="20" velocity="20"/>
  </joint>
  <link name="crank">
    <inertial>
      <origin xyz="0 0 0.05" rpy="0 0.000000 0"/>
      <mass value="0.3"/>
      <inertia ixx="0.0002575" iyy="0.0002575" izz="1.5e-05" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0.05" rpy="0 0.000000 0"/>
      <geometry><cylinder radius="0.01" length="0.1000"/></geometry>
    </visual>
    <cover version="1">
      <capsule from="0 0 0" to="0 0 0.1" radius="0.011"/>
    </cover>
  </link>

  <joint name="coupler_joint" type="continuous">
    <parent link="crank"/>
    <child link="coupler"/>
    <origin xyz="0 0 0.1"/>
    <axis xyz="0 1 0"/>
    <limit effort="20" velocity="20"/>
  </joint>
  <link name="coupler">
    <inertial>
      <origin xyz="0.15 0 0.075" rpy="0 1.107149 0"/>
      <mass value="0.8"/>
      <inertia ixx="0.00752" iyy="0.00752" izz="4e-05" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <origin xyz="0.15 0 0.075" rpy="0 1.107149 0"/>
      <geometry><cylinder radius="0.01" length="0.3354"/></geometry>
    </visual>
    <cover version="1">
      <capsule from="0 0 0" to="0.3 0 0.15" radius="0.011"/>
    </cover>
  </link>
  <joint name="coupler_end_joint" type="fixed">
    <parent link="coupler"/>
    <child link="coupler_end"/>
    <origin xyz="0.3 0 0.15"/>
  </joint>
  <link name="coupler_end"/>

  <joint name="rocker_joint" type="continuous">
    <parent link="base_link"/>
    <child link="rocker"/>
    <origin xyz="0.3 0 0"/>
    <axis xyz="0 1 0"/>
    <limit effort="20" velocity="20"/>
  </joint>
  <link name="rocker">
    <inertial>
      <origin xyz="0 0 0.125" rpy="0 0.000000 0"/>
      <mass value="0.6"/>
      <inertia ixx="0.00314" iyy="0.00314" izz="3e-05" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0.125" rpy="0 0.000000 0"/>
      <geometry><cylinder radius="0.01" length="0.2500"/></geometry>
    </visual>
    <cover version="1">
      <capsule from="0 0 0" to="0 0 0.25" radius="0.011"/>
    </cover>
  </link>
  <joint name="rocker_end_joint" type="fixed">
    <parent link="rocker"/>
    <child link="rocker_end"/>
    <origin xyz="0 0 0.25"/>
  </joint>
  <link name="rocker_end"/>

  <closures version="1">
    <closure name="pin" type="revolute" first="coupler_end" second="rocker_end" axis="0 1 0"/>
    <actuated joint="crank_joint"/>
  </closures>
</robot>
