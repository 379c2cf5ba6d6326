<?xml version="1.0"?>
<!--
  Universal Robots UR5e, with the joint and link names of its ROS driver.

  Geometry, masses and centres of mass: Universal Robots, "DH Parameters for calculations of
  kinematics and dynamics". These, the limits and the tensors, which treat each link as a cylinder,
  are as Universal Robots' ROS 2 description gives them (BSD-3-Clause).
  The visual shapes are a sketch for display. The covers are measured around cylinders of about the
  real links' size.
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
    <cover version="1">
      <capsule from="0 0 0" to="0 0 0.02" radius="0.0766"/>
      <capsule from="0 0 0" to="0 0 0.045" radius="0.0716"/>
      <capsule from="0 0 0" to="0 0 0.07" radius="0.0666"/>
      <capsule from="0 0 0" to="0 0 0.1" radius="0.0616"/>
    </cover>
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
    <cover version="1">
      <capsule from="-0.02 -0.022 -0.037" to="-0.027 0.026 0.047" radius="0.039"/>
      <capsule from="-0.006 0.031 -0.036" to="-0.034 -0.048 -0.006" radius="0.0438"/>
      <capsule from="-0.023 -0.033 0.049" to="0.032 -0.054 0.025" radius="0.0357"/>
      <capsule from="-0.028 0.026 -0.046" to="-0.04 -0.004 0.049" radius="0.0359"/>
      <capsule from="0.046 -0.02 -0.056" to="0.044 -0.005 0.059" radius="0.0236"/>
      <capsule from="0.031 0.018 0.046" to="0.027 0.02 -0.038" radius="0.038"/>
      <capsule from="-0.018 -0.06 -0.043" to="-0.043 0.002 -0.046" radius="0.0324"/>
      <capsule from="-0.006 -0.012 0.046" to="0.021 -0.053 -0.038" radius="0.0369"/>
      <capsule from="-0.002 -0.073 0.046" to="0.051 -0.003 0.061" radius="0.0243"/>
      <capsule from="-0.029 -0.054 0.024" to="0.015 -0.024 -0.039" radius="0.0378"/>
      <capsule from="-0.003 0.03 -0.003" to="0.035 -0.049 -0.006" radius="0.0429"/>
      <capsule from="0.005 0.053 0.061" to="0.022 0.049 0.06" radius="0.0189"/>
      <capsule from="0.007 0.042 0.03" to="-0.001 0.048 0.065" radius="0.0281"/>
      <capsule from="0.015 0.06 -0.055" to="0.055 0.009 -0.052" radius="0.019"/>
    </cover>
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
    <cover version="1">
      <capsule from="0.011 -0.002 0.146" to="-0.438 0.001 0.136" radius="0.0628"/>
      <capsule from="-0.461 0 0.184" to="-0.411 -0.031 0.084" radius="0.0395"/>
      <capsule from="0.009 -0.038 0.184" to="0.037 0.006 0.184" radius="0.0375"/>
      <capsule from="0.025 -0.056 0.088" to="-0.035 -0.043 0.086" radius="0.0174"/>
      <capsule from="0.03 0.014 0.105" to="-0.291 -0.004 0.134" radius="0.0423"/>
      <capsule from="-0.45 -0.027 0.187" to="-0.177 0.027 0.143" radius="0.0351"/>
      <capsule from="-0.435 0.034 0.084" to="-0.46 -0.009 0.085" radius="0.0402"/>
      <capsule from="-0.024 -0.039 0.193" to="-0.004 0.044 0.19" radius="0.028"/>
      <capsule from="-0.416 0.036 0.185" to="-0.356 -0.006 0.167" radius="0.0396"/>
      <capsule from="-0.025 0.049 0.086" to="0.052 0.029 0.086" radius="0.0177"/>
      <capsule from="-0.411 0.028 0.087" to="-0.445 0.023 0.181" radius="0.044"/>
      <capsule from="-0.47 -0.015 0.138" to="0.055 -0.008 0.087" radius="0.0216"/>
      <capsule from="-0.419 -0.035 0.18" to="-0.44 -0.035 0.08" radius="0.0372"/>
      <capsule from="0.017 0.05 0.092" to="-0.069 0.027 0.128" radius="0.0269"/>
      <capsule from="0.008 -0.033 0.109" to="-0.048 -0.008 0.109" radius="0.043"/>
      <capsule from="-0.038 0.034 0.096" to="0.035 -0.033 0.096" radius="0.0294"/>
      <capsule from="0.043 -0.023 0.196" to="0.012 0.046 0.115" radius="0.0251"/>
      <capsule from="-0.027 -0.009 0.171" to="-0.001 0.022 0.15" radius="0.0502"/>
      <capsule from="-0.37 -0.032 0.2" to="-0.437 -0.056 0.204" radius="0.0133"/>
      <capsule from="0.042 0.027 0.19" to="0.005 0.045 0.193" radius="0.0259"/>
      <capsule from="-0.47 0.031 0.067" to="-0.478 0 0.067" radius="0.0179"/>
      <capsule from="-0.384 -0.03 0.067" to="-0.378 0.027 0.07" radius="0.0193"/>
      <capsule from="-0.012 0.059 0.075" to="-0.012 0.059 0.075" radius="0.0086"/>
      <capsule from="-0.047 0.01 0.196" to="-0.025 0.042 0.193" radius="0.0202"/>
    </cover>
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
    <cover version="1">
      <capsule from="0.019 0.001 0.014" to="-0.39 0 0.001" radius="0.0539"/>
      <capsule from="0.017 0.034 0.04" to="-0.011 0.03 -0.008" radius="0.0358"/>
      <capsule from="0.034 -0.03 0.049" to="-0.106 -0.018 -0.009" radius="0.0293"/>
      <capsule from="-0.411 0.004 0.043" to="-0.399 -0.019 0.042" radius="0.0325"/>
      <capsule from="-0.421 -0.006 -0.036" to="-0.349 -0.006 -0.042" radius="0.0184"/>
      <capsule from="0.053 -0.001 0.055" to="-0.427 0.031 -0.048" radius="0.0158"/>
      <capsule from="0.002 -0.035 -0.015" to="-0.011 0.041 0.047" radius="0.0308"/>
      <capsule from="0.025 -0.037 -0.02" to="-0.03 -0.046 0.067" radius="0.0138"/>
      <capsule from="-0.004 0.048 0.023" to="-0.37 -0.035 0.051" radius="0.0142"/>
      <capsule from="-0.03 -0.045 0.011" to="-0.406 0.034 0.056" radius="0.0128"/>
      <capsule from="0.012 0.047 -0.018" to="0.039 0.019 -0.029" radius="0.0172"/>
      <capsule from="-0.341 0 -0.001" to="-0.38 0.003 0.031" radius="0.045"/>
      <capsule from="-0.42 0.001 -0.032" to="-0.382 -0.033 -0.033" radius="0.028"/>
      <capsule from="0.013 -0.058 0.05" to="-0.05 0.036 0.055" radius="0.0153"/>
      <capsule from="-0.011 -0.025 0.029" to="0.02 -0.016 0.002" radius="0.0443"/>
      <capsule from="-0.068 -0.018 0.04" to="0.046 0.018 0.055" radius="0.0186"/>
      <capsule from="-0.043 -0.033 0.056" to="-0.052 -0.035 0.057" radius="0.015"/>
      <capsule from="-0.003 -0.05 0.058" to="0.046 -0.001 -0.026" radius="0.0147"/>
      <capsule from="-0.012 -0.044 -0.022" to="-0.08 -0.005 -0.009" radius="0.0144"/>
    </cover>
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
    <cover version="1">
      <capsule from="-0.022 -0.037 0.003" to="0.007 -0.017 -0.059" radius="0.0285"/>
      <capsule from="-0.004 0.041 0.021" to="0.008 -0.039 0.022" radius="0.0302"/>
      <capsule from="-0.014 0.037 -0.075" to="-0.032 0.056 0.028" radius="0.0135"/>
      <capsule from="-0.023 0.005 -0.058" to="0.01 0.043 -0.011" radius="0.0307"/>
      <capsule from="-0.008 0.03 0" to="0.015 -0.034 0.001" radius="0.0363"/>
      <capsule from="-0.027 -0.045 -0.016" to="0.037 0.027 -0.067" radius="0.0148"/>
      <capsule from="-0.012 -0.015 -0.062" to="-0.02 0.003 0.011" radius="0.031"/>
      <capsule from="0.005 0.028 -0.063" to="-0.013 -0.042 0.019" radius="0.0269"/>
      <capsule from="0.012 0.019 0.011" to="0.018 -0.002 -0.055" radius="0.0323"/>
      <capsule from="0.018 0.047 0.024" to="0.033 0.045 0.008" radius="0.0202"/>
      <capsule from="0 0.001 -0.019" to="0 -0.024 -0.013" radius="0.044"/>
    </cover>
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
    <cover version="1">
      <capsule from="0.001 0.024 -0.014" to="0.001 -0.015 0.005" radius="0.0466"/>
      <capsule from="-0.01 -0.031 -0.024" to="-0.004 0.032 0.017" radius="0.0351"/>
      <capsule from="0.009 -0.043 0.04" to="-0.039 -0.044 -0.001" radius="0.0205"/>
      <capsule from="0.017 -0.058 -0.025" to="0.031 0.046 -0.001" radius="0.016"/>
      <capsule from="0.031 0.012 -0.042" to="0.02 -0.056 0.02" radius="0.0176"/>
      <capsule from="-0.033 0.001 -0.041" to="0.021 0.042 0.021" radius="0.0227"/>
      <capsule from="0.022 -0.02 -0.039" to="-0.023 0.039 0.008" radius="0.0238"/>
      <capsule from="-0.025 0.06 -0.012" to="0.029 -0.044 -0.004" radius="0.0211"/>
    </cover>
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
    <cover version="1">
      <capsule from="-0.007 0.017 -0.033" to="0.017 0.015 -0.031" radius="0.0269"/>
      <capsule from="-0.008 -0.019 -0.023" to="0.012 -0.007 -0.028" radius="0.0348"/>
      <capsule from="0.016 -0.032 0.001" to="0.02 0.02 -0.017" radius="0.0155"/>
      <capsule from="0.023 0 -0.012" to="-0.008 0.021 -0.013" radius="0.0256"/>
      <capsule from="0.03 0.029 -0.008" to="-0.028 0.012 -0.01" radius="0.0185"/>
      <capsule from="0.001 -0.035 -0.03" to="-0.041 -0.003 0" radius="0.0141"/>
      <capsule from="-0.023 0.004 -0.036" to="-0.018 -0.026 -0.029" radius="0.0239"/>
    </cover>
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
