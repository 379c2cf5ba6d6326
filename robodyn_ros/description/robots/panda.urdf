<?xml version="1.0"?>
<!--
  Franka Emika Panda with its hand as one rigid link.

  Geometry, limits and the hand's load: Franka's Denavit-Hartenberg table and robot limits.
  Links 1 to 7: Gaz, Cognetti, Oliva, Robuffo Giordano and De Luca, "Dynamic Identification of the
  Franka Emika Panda Robot With Retrieval of Feasible Parameters Using Penalty-Based Optimization",
  IEEE Robotics and Automation Letters 4(4), 2019.
  All figures, and those of link 0, are as Franka's robot description gives them (Apache-2.0).
  The visual shapes are a sketch for display. The covers are measured around the collision meshes
  of that description, with the fingers at any opening.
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
    <cover version="1">
      <capsule from="-0.004 -0.001 0.066" to="-0.032 -0.002 0.066" radius="0.0808"/>
      <capsule from="0.027 0.012 0.112" to="-0.102 0.025 0.034" radius="0.0448"/>
      <capsule from="-0.007 -0.052 0.09" to="-0.089 -0.061 0.017" radius="0.0286"/>
      <capsule from="-0.148 0.048 0.011" to="-0.012 0.079 0.012" radius="0.022"/>
      <capsule from="-0.157 -0.022 0.013" to="0.008 -0.084 0.012" radius="0.0216"/>
      <capsule from="-0.035 0.031 0.128" to="0.045 -0.035 0.014" radius="0.0254"/>
      <capsule from="0.074 -0.012 0.015" to="-0.018 0.095 0.013" radius="0.0237"/>
      <capsule from="-0.136 -0.053 0.009" to="-0.024 -0.076 0.026" radius="0.0198"/>
      <capsule from="-0.04 -0.025 0.127" to="-0.139 0.012 0.008" radius="0.0244"/>
      <capsule from="-0.097 -0.024 0.035" to="-0.001 -0.048 0.037" radius="0.0475"/>
      <capsule from="0.001 0.038 0.119" to="0.041 0.021 0.021" radius="0.0365"/>
      <capsule from="-0.016 -0.046 0.124" to="0.036 -0.027 0.126" radius="0.0281"/>
      <capsule from="0.073 -0.011 0.01" to="-0.063 -0.077 0.008" radius="0.0173"/>
      <capsule from="-0.068 0.038 0.033" to="0.001 0.047 0.04" radius="0.0454"/>
      <capsule from="-0.131 -0.024 0.016" to="0.042 0.065 0.014" radius="0.0243"/>
      <capsule from="0.042 -0.059 0.011" to="-0.044 -0.08 0.006" radius="0.0157"/>
    </cover>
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
    <cover version="1">
      <capsule from="0.001 -0.038 0.002" to="-0.001 -0.006 -0.138" radius="0.0666"/>
      <capsule from="0 -0.07 -0.001" to="0.001 -0.02 -0.142" radius="0.0666"/>
      <capsule from="0.006 0.032 -0.172" to="-0.022 -0.014 -0.129" radius="0.0354"/>
      <capsule from="-0.058 0.013 -0.184" to="-0.014 -0.055 -0.184" radius="0.0164"/>
      <capsule from="-0.033 -0.012 0.006" to="0.027 0.017 -0.172" radius="0.0356"/>
      <capsule from="0.041 -0.009 -0.177" to="-0.027 0.031 -0.179" radius="0.0288"/>
    </cover>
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
    <cover version="1">
      <capsule from="0.001 -0.141 0.009" to="-0.001 0.001 0.037" radius="0.0655"/>
      <capsule from="0.002 -0.038 0.059" to="-0.001 -0.004 0.075" radius="0.061"/>
      <capsule from="-0.001 -0.046 0.033" to="0 -0.091 0.039" radius="0.066"/>
      <capsule from="-0.003 -0.13 -0.035" to="0.034 -0.179 -0.017" radius="0.0308"/>
      <capsule from="-0.003 -0.12 0.061" to="-0.034 -0.177 0.001" radius="0.0322"/>
      <capsule from="-0.011 -0.177 -0.037" to="-0.031 -0.174 -0.022" radius="0.0284"/>
      <capsule from="0.044 -0.186 0.014" to="-0.015 -0.036 -0.004" radius="0.0191"/>
      <capsule from="0.035 0.005 0.012" to="0.022 -0.173 0.034" radius="0.0317"/>
      <capsule from="-0.027 -0.17 0.019" to="0.001 -0.166 0.04" radius="0.0347"/>
      <capsule from="0.014 -0.184 -0.041" to="0.022 0.041 0.012" radius="0.0239"/>
    </cover>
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
    <cover version="1">
      <capsule from="0.018 0.011 -0.066" to="0.077 0.047 -0.006" radius="0.0681"/>
      <capsule from="-0.021 -0.016 -0.096" to="0.1 0.076 0.005" radius="0.041"/>
      <capsule from="0.124 0.013 -0.009" to="0.011 -0.032 -0.111" radius="0.0276"/>
      <capsule from="-0.024 0.03 -0.111" to="0.084 0.08 0.028" radius="0.0283"/>
      <capsule from="0.001 0.06 -0.113" to="0.068 -0.018 -0.111" radius="0.015"/>
      <capsule from="0.105 0.017 0.017" to="0.053 0.007 0.017" radius="0.0374"/>
      <capsule from="-0.016 -0.014 -0.039" to="-0.035 0.002 -0.101" radius="0.0353"/>
      <capsule from="0.018 -0.006 -0.003" to="-0.01 -0.036 -0.104" radius="0.0302"/>
      <capsule from="0.092 0.022 0.024" to="0.042 -0.009 -0.091" radius="0.0432"/>
    </cover>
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
    <cover version="1">
      <capsule from="-0.058 0.07 0.012" to="-0.003 0.002 0.05" radius="0.0659"/>
      <capsule from="-0.094 0.083 -0.004" to="-0.07 0.037 0.004" radius="0.0532"/>
      <capsule from="-0.031 0.115 -0.021" to="-0.099 0.115 -0.059" radius="0.0158"/>
      <capsule from="0.023 0.001 0.093" to="-0.116 0.126 0.035" radius="0.0143"/>
      <capsule from="0.006 -0.022 0.023" to="0.023 0.001 0.021" radius="0.0439"/>
      <capsule from="-0.028 -0.021 0.008" to="-0.108 0.103 -0.022" radius="0.0344"/>
      <capsule from="0.01 0.03 0.017" to="-0.066 0.099 -0.024" radius="0.038"/>
      <capsule from="-0.11 0.104 0.041" to="-0.129 0.12 -0.003" radius="0.0188"/>
      <capsule from="-0.097 0.063 0.035" to="-0.082 0.114 0.047" radius="0.0258"/>
    </cover>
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
    <cover version="1">
      <capsule from="0.002 0.026 -0.217" to="-0.002 0.083 0.001" radius="0.0587"/>
      <capsule from="0 -0.002 -0.217" to="-0.004 0.045 -0.006" radius="0.0558"/>
      <capsule from="0.012 0.073 0.017" to="0.027 0.008 -0.237" radius="0.0403"/>
      <capsule from="0.015 -0.014 -0.224" to="-0.025 0.006 -0.235" radius="0.0441"/>
      <capsule from="0.026 0.024 0" to="-0.027 -0.03 -0.245" radius="0.0296"/>
      <capsule from="0.04 -0.02 -0.251" to="0.001 -0.047 -0.25" radius="0.0196"/>
      <capsule from="0.01 0.035 0.015" to="0.02 -0.002 -0.146" radius="0.0384"/>
      <capsule from="-0.001 0.087 0.018" to="-0.009 0.032 0.015" radius="0.0382"/>
    </cover>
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
    <cover version="1">
      <capsule from="0.053 -0.012 0.013" to="-0.005 0.009 0.013" radius="0.0519"/>
      <capsule from="0.081 0.036 0.001" to="0.085 -0.007 0.002" radius="0.054"/>
      <capsule from="0.051 0.036 0.005" to="-0.008 -0.006 0.014" radius="0.0508"/>
      <capsule from="0.017 -0.035 -0.011" to="0.1 -0.033 -0.029" radius="0.0273"/>
      <capsule from="0.131 -0.045 0.019" to="0.073 -0.042 0.047" radius="0.0129"/>
      <capsule from="0.117 -0.038 -0.01" to="0.11 -0.032 0.021" radius="0.0239"/>
    </cover>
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
    <cover version="1">
      <capsule from="-0.007 -0.017 0.079" to="0.015 0.013 0.079" radius="0.0414"/>
      <capsule from="0.029 0.042 0.085" to="-0.025 0.009 0.086" radius="0.0302"/>
      <capsule from="0.036 -0.02 0.095" to="0.032 0.068 0.087" radius="0.0189"/>
      <capsule from="0.015 -0.023 0.065" to="0.057 0.037 0.087" radius="0.0281"/>
      <capsule from="0.014 0.052 0.075" to="-0.028 0.015 0.061" radius="0.0223"/>
      <capsule from="-0.031 -0.011 0.063" to="0.041 0.063 0.09" radius="0.0213"/>
    </cover>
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
    <cover version="1">
      <capsule from="0 0.073 0.014" to="-0.001 -0.063 0.005" radius="0.0346"/>
      <capsule from="0 0.058 0.1" to="0 -0.056 0.1" radius="0.0218"/>
      <capsule from="0 -0.084 0.041" to="0 0.045 0.05" radius="0.0328"/>
      <capsule from="0.001 0.087 0.039" to="-0.001 0.067 0.06" radius="0.0276"/>
      <capsule from="0.003 0.015 0.075" to="0 -0.09 -0.003" radius="0.0257"/>
      <capsule from="-0.002 0.052 0.079" to="0.008 -0.072 0.079" radius="0.0166"/>
      <capsule from="-0.003 -0.083 0.047" to="-0.016 -0.023 0.111" radius="0.0152"/>
    </cover>
  </link>

  <joint name="panda_hand_tcp_joint" type="fixed">
    <parent link="panda_hand"/>
    <child link="panda_hand_tcp"/>
    <origin xyz="0 0 0.1034" rpy="0 0 0"/>
  </joint>
  <link name="panda_hand_tcp"/>
</robot>
