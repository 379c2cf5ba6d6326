<?xml version="1.0"?>
<!--
  Universal Robots UR5e, with the joint and link names of its ROS driver.

  Geometry, masses and centres of mass: Universal Robots, "DH Parameters for calculations of
  kinematics and dynamics". These, the limits and the tensors, which treat each link as a cylinder,
  are as Universal Robots' ROS 2 description gives them (BSD-3-Clause).
  The shapes are a sketch for display.
-->
<robot name="ur5e">
  <material name="shell"><color rgba="0.9 0.9 0.9 1"/></material>
  <material name="trim"><color rgba="0.45 0.68 0.82 1"/></material>

  <link name="base_link"/>

  <joint name="base_link-base_fixed_joint" type="fixed">
    <parent link="base_link"/>
    <child link="base"/>
    <origin xyz="0 0 0" rpy="0 0 3.141592653589793"/>
  </joint>
  <link name="base"/>

  <joint name="base_link-base_link_inertia" type="fixed">
    <parent link="base_link"/>
    <child link="base_link_inertia"/>
    <origin xyz="0 0 0" rpy="0 0 3.141592653589793"/>
  </joint>
  <link name="base_link_inertia">
    <inertial>
      <mass value="4"/>
      <origin xyz="0 0 0"/>
      <inertia ixx="0.00443333" iyy="0.00443333" izz="0.0072" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0.05" rpy="0 0 0"/>
      <geometry><cylinder radius="0.075" length="0.1"/></geometry>
      <material name="shell"/>
    </visual>
  </link>

  <joint name="shoulder_pan_joint" type="revolute">
    <parent link="base_link_inertia"/>
    <child link="shoulder_link"/>
    <origin xyz="0 0 0.1625" rpy="0 0 0"/>
    <axis xyz="0 0 1"/>
    <limit lower="-6.283185307179586" upper="6.283185307179586" velocity="3.141592653589793" effort="150"/>
  </joint>
  <link name="shoulder_link">
    <inertial>
      <mass value="3.761"/>
      <origin xyz="0 -0.00193 -0.02561"/>
      <inertia ixx="0.0102675" iyy="0.0102675" izz="0.00666" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0" rpy="0 0 0"/>
      <geometry><cylinder radius="0.06" length="0.13"/></geometry>
      <material name="trim"/>
    </visual>
  </link>

  <joint name="shoulder_lift_joint" type="revolute">
    <parent link="shoulder_link"/>
    <child link="upper_arm_link"/>
    <origin xyz="0 0 0" rpy="1.5707963267948966 0 0"/>
    <axis xyz="0 0 1"/>
    <limit lower="-6.283185307179586" upper="6.283185307179586" velocity="3.141592653589793" effort="150"/>
  </joint>
  <link name="upper_arm_link">
    <inertial>
      <mass value="8.058"/>
      <origin xyz="-0.2125 0 0.11336"/>
      <inertia ixx="0.0151074" iyy="0.133885835" izz="0.133885835" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0.13" rpy="0 0 0"/>
      <geometry><cylinder radius="0.06" length="0.15"/></geometry>
      <material name="trim"/>
    </visual>
    <visual>
      <origin xyz="-0.2125 0 0.138" rpy="0 1.5708 0"/>
      <geometry><cylinder radius="0.045" length="0.425"/></geometry>
      <material name="shell"/>
    </visual>
    <visual>
      <origin xyz="-0.425 0 0.13" rpy="0 0 0"/>
      <geometry><cylinder radius="0.06" length="0.15"/></geometry>
      <material name="trim"/>
    </visual>
  </link>

  <joint name="elbow_joint" type="revolute">
    <parent link="upper_arm_link"/>
    <child link="forearm_link"/>
    <origin xyz="-0.425 0 0" rpy="0 0 0"/>
    <axis xyz="0 0 1"/>
    <limit lower="-3.141592653589793" upper="3.141592653589793" velocity="3.141592653589793" effort="150"/>
  </joint>
  <link name="forearm_link">
    <inertial>
      <mass value="2.846"/>
      <origin xyz="-0.2422 0 0.0265"/>
      <inertia ixx="0.004095" iyy="0.031209368" izz="0.031209368" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0.007" rpy="0 0 0"/>
      <geometry><cylinder radius="0.055" length="0.1"/></geometry>
      <material name="shell"/>
    </visual>
    <visual>
      <origin xyz="-0.1961 0 0.007" rpy="0 1.5708 0"/>
      <geometry><cylinder radius="0.038" length="0.3922"/></geometry>
      <material name="shell"/>
    </visual>
    <visual>
      <origin xyz="-0.3922 0 0.025" rpy="0 0 0"/>
      <geometry><cylinder radius="0.04" length="0.13"/></geometry>
      <material name="trim"/>
    </visual>
  </link>

  <joint name="wrist_1_joint" type="revolute">
    <parent link="forearm_link"/>
    <child link="wrist_1_link"/>
    <origin xyz="-0.3922 0 0.1333" rpy="0 0 0"/>
    <axis xyz="0 0 1"/>
    <limit lower="-6.283185307179586" upper="6.283185307179586" velocity="3.141592653589793" effort="28"/>
  </joint>
  <link name="wrist_1_link">
    <inertial>
      <mass value="1.37"/>
      <origin xyz="0 -0.01634 -0.0018"/>
      <inertia ixx="0.0025599" iyy="0.0025599" izz="0.0021942" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0" rpy="1.5708 0 0"/>
      <geometry><cylinder radius="0.04" length="0.115"/></geometry>
      <material name="trim"/>
    </visual>
  </link>

  <joint name="wrist_2_joint" type="revolute">
    <parent link="wrist_1_link"/>
    <child link="wrist_2_link"/>
    <origin xyz="0 -0.0997 0" rpy="1.5707963267948966 0 0"/>
    <axis xyz="0 0 1"/>
    <limit lower="-6.283185307179586" upper="6.283185307179586" velocity="3.141592653589793" effort="28"/>
  </joint>
  <link name="wrist_2_link">
    <inertial>
      <mass value="1.3"/>
      <origin xyz="0 0.01634 -0.0018"/>
      <inertia ixx="0.0025599" iyy="0.0025599" izz="0.0021942" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0" rpy="1.5708 0 0"/>
      <geometry><cylinder radius="0.04" length="0.115"/></geometry>
      <material name="trim"/>
    </visual>
  </link>

  <joint name="wrist_3_joint" type="revolute">
    <parent link="wrist_2_link"/>
    <child link="wrist_3_link"/>
    <origin xyz="0 0.0996 0" rpy="-1.5707963267948966 0 0"/>
    <axis xyz="0 0 1"/>
    <limit lower="-6.283185307179586" upper="6.283185307179586" velocity="3.141592653589793" effort="28"/>
  </joint>
  <link name="wrist_3_link">
    <inertial>
      <mass value="0.365"/>
      <origin xyz="0 0 -0.001159"/>
      <inertia ixx="9.890414e-5" iyy="9.890414e-5" izz="0.000132117" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <origin xyz="0 0 -0.0229" rpy="0 0 0"/>
      <geometry><cylinder radius="0.0375" length="0.0458"/></geometry>
      <material name="shell"/>
    </visual>
  </link>

  <joint name="wrist_3-flange" type="fixed">
    <parent link="wrist_3_link"/>
    <child link="flange"/>
    <origin xyz="0 0 0" rpy="0 -1.5707963267948966 -1.5707963267948966"/>
  </joint>
  <link name="flange"/>

  <joint name="flange-tool0" type="fixed">
    <parent link="flange"/>
    <child link="tool0"/>
    <origin xyz="0 0 0" rpy="1.5707963267948966 0 1.5707963267948966"/>
  </joint>
  <link name="tool0"/>
</robot>
