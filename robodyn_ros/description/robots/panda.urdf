<?xml version="1.0"?>
<!--
  Franka Emika Panda with its hand as one rigid link.

  Geometry, limits and the hand's load: Franka's Denavit-Hartenberg table and robot limits.
  Links 1 to 7: Gaz, Cognetti, Oliva, Robuffo Giordano and De Luca, "Dynamic Identification of the
  Franka Emika Panda Robot With Retrieval of Feasible Parameters Using Penalty-Based Optimization",
  IEEE Robotics and Automation Letters 4(4), 2019.
  All figures, and those of link 0, are as Franka's robot description gives them (Apache-2.0).
  The shapes are a sketch for display.
-->
<robot name="panda">
  <material name="shell"><color rgba="0.9 0.9 0.9 1"/></material>
  <material name="trim"><color rgba="0.2 0.2 0.22 1"/></material>

  <link name="panda_link0">
    <inertial>
      <mass value="0.629769"/>
      <origin xyz="-0.041018 -0.00014 0.049974"/>
      <inertia ixx="0.00315" iyy="0.00388" izz="0.004285" ixy="8.2904e-7" ixz="0.00015" iyz="8.2299e-6"/>
    </inertial>
    <visual>
      <origin xyz="-0.04 0 0.07" rpy="0 0 0"/>
      <geometry><box size="0.22 0.18 0.14"/></geometry>
      <material name="shell"/>
    </visual>
  </link>

  <joint name="panda_joint1" type="revolute">
    <parent link="panda_link0"/>
    <child link="panda_link1"/>
    <origin xyz="0 0 0.333" rpy="0 0 0"/>
    <axis xyz="0 0 1"/>
    <limit lower="-2.8973" upper="2.8973" velocity="2.175" effort="87"/>
  </joint>
  <link name="panda_link1">
    <inertial>
      <mass value="4.970684"/>
      <origin xyz="0.003875 0.002081 -0.04762"/>
      <inertia ixx="0.70337" iyy="0.70661" izz="0.009117" ixy="-0.000139" ixz="0.006772" iyz="0.019169"/>
    </inertial>
    <visual>
      <origin xyz="0 0 -0.0965" rpy="0 0 0"/>
      <geometry><cylinder radius="0.055" length="0.193"/></geometry>
      <material name="shell"/>
    </visual>
  </link>

  <joint name="panda_joint2" type="revolute">
    <parent link="panda_link1"/>
    <child link="panda_link2"/>
    <origin xyz="0 0 0" rpy="-1.5707963267948966 0 0"/>
    <axis xyz="0 0 1"/>
    <limit lower="-1.7628" upper="1.7628" velocity="2.175" effort="87"/>
  </joint>
  <link name="panda_link2">
    <inertial>
      <mass value="0.646926"/>
      <origin xyz="-0.003141 -0.02872 0.003495"/>
      <inertia ixx="0.007962" iyy="0.02811" izz="0.025995" ixy="-0.003925" ixz="0.010254" iyz="0.000704"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0" rpy="0 0 0"/>
      <geometry><cylinder radius="0.06" length="0.2"/></geometry>
      <material name="trim"/>
    </visual>
    <visual>
      <origin xyz="0 -0.095 0" rpy="1.5708 0 0"/>
      <geometry><cylinder radius="0.055" length="0.19"/></geometry>
      <material name="shell"/>
    </visual>
  </link>

  <joint name="panda_joint3" type="revolute">
    <parent link="panda_link2"/>
    <child link="panda_link3"/>
    <origin xyz="0 -0.316 0" rpy="1.5707963267948966 0 0"/>
    <axis xyz="0 0 1"/>
    <limit lower="-2.8973" upper="2.8973" velocity="2.175" effort="87"/>
  </joint>
  <link name="panda_link3">
    <inertial>
      <mass value="3.228604"/>
      <origin xyz="0.027518 0.039252 -0.066502"/>
      <inertia ixx="0.037242" iyy="0.036155" izz="0.01083" ixy="-0.004761" ixz="-0.011396" iyz="-0.012805"/>
    </inertial>
    <visual>
      <origin xyz="0 0 -0.063" rpy="0 0 0"/>
      <geometry><cylinder radius="0.05" length="0.126"/></geometry>
      <material name="shell"/>
    </visual>
    <visual>
      <origin xyz="0.04125 0 0" rpy="0 1.5708 0"/>
      <geometry><cylinder radius="0.05" length="0.0825"/></geometry>
      <material name="shell"/>
    </visual>
  </link>

  <joint name="panda_joint4" type="revolute">
    <parent link="panda_link3"/>
    <child link="panda_link4"/>
    <origin xyz="0.0825 0 0" rpy="1.5707963267948966 0 0"/>
    <axis xyz="0 0 1"/>
    <limit lower="-3.0718" upper="-0.0698" velocity="2.175" effort="87"/>
  </joint>
  <link name="panda_link4">
    <inertial>
      <mass value="3.587895"/>
      <origin xyz="-0.05317 0.104419 0.027454"/>
      <inertia ixx="0.025853" iyy="0.019552" izz="0.028323" ixy="0.007796" ixz="-0.001332" iyz="0.008641"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0" rpy="0 0 0"/>
      <geometry><cylinder radius="0.055" length="0.18"/></geometry>
      <material name="trim"/>
    </visual>
    <visual>
      <origin xyz="-0.04125 0 0" rpy="0 1.5708 0"/>
      <geometry><cylinder radius="0.048" length="0.0825"/></geometry>
      <material name="shell"/>
    </visual>
    <visual>
      <origin xyz="-0.0825 0.06 0" rpy="1.5708 0 0"/>
      <geometry><cylinder radius="0.05" length="0.12"/></geometry>
      <material name="shell"/>
    </visual>
  </link>

  <joint name="panda_joint5" type="revolute">
    <parent link="panda_link4"/>
    <child link="panda_link5"/>
    <origin xyz="-0.0825 0.384 0" rpy="-1.5707963267948966 0 0"/>
    <axis xyz="0 0 1"/>
    <limit lower="-2.8973" upper="2.8973" velocity="2.61" effort="12"/>
  </joint>
  <link name="panda_link5">
    <inertial>
      <mass value="1.225946"/>
      <origin xyz="-0.011953 0.041065 -0.038437"/>
      <inertia ixx="0.035549" iyy="0.029474" izz="0.008627" ixy="-0.002117" ixz="-0.004037" iyz="0.000229"/>
    </inertial>
    <visual>
      <origin xyz="0 0 -0.132" rpy="0 0 0"/>
      <geometry><cylinder radius="0.045" length="0.264"/></geometry>
      <material name="shell"/>
    </visual>
  </link>

  <joint name="panda_joint6" type="revolute">
    <parent link="panda_link5"/>
    <child link="panda_link6"/>
    <origin xyz="0 0 0" rpy="1.5707963267948966 0 0"/>
    <axis xyz="0 0 1"/>
    <limit lower="-0.0175" upper="3.7525" velocity="2.61" effort="12"/>
  </joint>
  <link name="panda_link6">
    <inertial>
      <mass value="1.666555"/>
      <origin xyz="0.060149 -0.014117 -0.010517"/>
      <inertia ixx="0.001964" iyy="0.004354" izz="0.005433" ixy="0.000109" ixz="-0.001158" iyz="0.000341"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0" rpy="0 0 0"/>
      <geometry><cylinder radius="0.048" length="0.13"/></geometry>
      <material name="trim"/>
    </visual>
    <visual>
      <origin xyz="0.044 0 0" rpy="0 1.5708 0"/>
      <geometry><cylinder radius="0.04" length="0.088"/></geometry>
      <material name="shell"/>
    </visual>
  </link>

  <joint name="panda_joint7" type="revolute">
    <parent link="panda_link6"/>
    <child link="panda_link7"/>
    <origin xyz="0.088 0 0" rpy="1.5707963267948966 0 0"/>
    <axis xyz="0 0 1"/>
    <limit lower="-2.8973" upper="2.8973" velocity="2.61" effort="12"/>
  </joint>
  <link name="panda_link7">
    <inertial>
      <mass value="0.735522"/>
      <origin xyz="0.010517 -0.004252 0.061597"/>
      <inertia ixx="0.012516" iyy="0.010027" izz="0.004815" ixy="-0.000428" ixz="-0.001196" iyz="-0.000741"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0.027" rpy="0 0 0"/>
      <geometry><cylinder radius="0.044" length="0.16"/></geometry>
      <material name="shell"/>
    </visual>
  </link>

  <joint name="panda_joint8" type="fixed">
    <parent link="panda_link7"/>
    <child link="panda_link8"/>
    <origin xyz="0 0 0.107" rpy="0 0 0"/>
  </joint>
  <link name="panda_link8"/>

  <joint name="panda_hand_joint" type="fixed">
    <parent link="panda_link8"/>
    <child link="panda_hand"/>
    <origin xyz="0 0 0" rpy="0 0 -0.7853981633974483"/>
  </joint>
  <link name="panda_hand">
    <inertial>
      <mass value="0.73"/>
      <origin xyz="-0.01 0 0.03"/>
      <inertia ixx="0.001" iyy="0.0025" izz="0.0017" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0.03" rpy="0 0 0"/>
      <geometry><box size="0.05 0.2 0.06"/></geometry>
      <material name="shell"/>
    </visual>
    <visual>
      <origin xyz="0 0.02 0.086" rpy="0 0 0"/>
      <geometry><box size="0.02 0.014 0.052"/></geometry>
      <material name="trim"/>
    </visual>
    <visual>
      <origin xyz="0 -0.02 0.086" rpy="0 0 0"/>
      <geometry><box size="0.02 0.014 0.052"/></geometry>
      <material name="trim"/>
    </visual>
  </link>

  <joint name="panda_hand_tcp_joint" type="fixed">
    <parent link="panda_hand"/>
    <child link="panda_hand_tcp"/>
    <origin xyz="0 0 0.1034" rpy="0 0 0"/>
  </joint>
  <link name="panda_hand_tcp"/>
</robot>
