<?xml version="1.0"?>
<!-- A planar parallel robot in the x-z plane, closed at q = 0, with a motor at each shoulder. -->
<robot name="five_bar">
  <link name="base_link"/>

  <joint name="left_shoulder" type="revolute">
    <parent link="base_link"/>
    <child link="left_arm"/>
    <origin xyz="-0.1 0 0"/>
    <axis xyz="0 1 0"/>
    <limit lower="-1" upper="1" effort="20" velocity="10"/>
  </joint>
  <link name="left_arm">
    <inertial>
      <origin xyz="-0.05 0 0.1" rpy="0 -0.463648 0"/>
      <mass value="0.5"/>
      <inertia ixx="0.00209583" iyy="0.00209583" izz="2.5e-05" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <origin xyz="-0.05 0 0.1" rpy="0 -0.463648 0"/>
      <geometry><cylinder radius="0.01" length="0.2236"/></geometry>
    </visual>
    <cover version="1">
      <capsule from="0 0 0" to="-0.1 0 0.2" radius="0.011"/>
    </cover>
  </link>

  <joint name="left_elbow" type="continuous">
    <parent link="left_arm"/>
    <child link="left_forearm"/>
    <origin xyz="-0.1 0 0.2"/>
    <axis xyz="0 1 0"/>
    <limit effort="20" velocity="20"/>
  </joint>
  <link name="left_forearm">
    <inertial>
      <origin xyz="0.1 0 0.125" rpy="0 0.674741 0"/>
      <mass value="0.4"/>
      <inertia ixx="0.00342667" iyy="0.00342667" izz="2e-05" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <origin xyz="0.1 0 0.125" rpy="0 0.674741 0"/>
      <geometry><cylinder radius="0.01" length="0.3202"/></geometry>
    </visual>
    <cover version="1">
      <capsule from="0 0 0" to="0.2 0 0.25" radius="0.011"/>
    </cover>
  </link>
  <joint name="tool_joint" type="fixed">
    <parent link="left_forearm"/>
    <child link="tool"/>
    <origin xyz="0.2 0 0.25"/>
  </joint>
  <link name="tool"/>

  <joint name="right_shoulder" type="revolute">
    <parent link="base_link"/>
    <child link="right_arm"/>
    <origin xyz="0.1 0 0"/>
    <axis xyz="0 1 0"/>
    <limit lower="-1" upper="1" effort="20" velocity="10"/>
  </joint>
  <link name="right_arm">
    <inertial>
      <origin xyz="0.05 0 0.1" rpy="0 0.463648 0"/>
      <mass value="0.5"/>
      <inertia ixx="0.00209583" iyy="0.00209583" izz="2.5e-05" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <origin xyz="0.05 0 0.1" rpy="0 0.463648 0"/>
      <geometry><cylinder radius="0.01" length="0.2236"/></geometry>
    </visual>
    <cover version="1">
      <capsule from="0 0 0" to="0.1 0 0.2" radius="0.011"/>
    </cover>
  </link>

  <joint name="right_elbow" type="continuous">
    <parent link="right_arm"/>
    <child link="right_forearm"/>
    <origin xyz="0.1 0 0.2"/>
    <axis xyz="0 1 0"/>
    <limit effort="20" velocity="20"/>
  </joint>
  <link name="right_forearm">
    <inertial>
      <origin xyz="-0.1 0 0.125" rpy="0 -0.674741 0"/>
      <mass value="0.4"/>
      <inertia ixx="0.00342667" iyy="0.00342667" izz="2e-05" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <origin xyz="-0.1 0 0.125" rpy="0 -0.674741 0"/>
      <geometry><cylinder radius="0.01" length="0.3202"/></geometry>
    </visual>
    <cover version="1">
      <capsule from="0 0 0" to="-0.2 0 0.25" radius="0.011"/>
    </cover>
  </link>
  <joint name="right_end_joint" type="fixed">
    <parent link="right_forearm"/>
    <child link="right_end"/>
    <origin xyz="-0.2 0 0.25"/>
  </joint>
  <link name="right_end"/>

  <closures version="1">
    <closure name="pin" type="revolute" first="tool" second="right_end" axis="0 1 0"/>
    <actuated joint="left_shoulder"/>
    <actuated joint="right_shoulder"/>
  </closures>
</robot>
