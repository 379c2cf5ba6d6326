<?xml version="1.0"?>
<!-- Two parallel fingers that close on the origin of the link grasp. They model no real gripper.
     The joint finger is half of the gap between them. -->
<robot name="fingers">
  <link name="grasp"/>

  <joint name="finger" type="prismatic">
    <parent link="grasp"/>
    <child link="finger_link"/>
    <axis xyz="0 1 0"/>
    <limit lower="0" upper="0.04" velocity="0.2" effort="40"/>
  </joint>
  <link name="finger_link">
    <inertial>
      <mass value="0.02"/>
      <origin xyz="0 0.007 -0.017"/>
      <inertia ixx="4.8e-6" iyy="5.2e-6" izz="1e-6" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <origin xyz="0 0.007 -0.017"/>
      <geometry><box size="0.02 0.014 0.052"/></geometry>
    </visual>
    <cover version="1">
      <capsule from="0 0.007 -0.039" to="0 0.007 0.005" radius="0.013"/>
    </cover>
  </link>

  <joint name="other_finger" type="prismatic">
    <parent link="grasp"/>
    <child link="other_finger_link"/>
    <axis xyz="0 -1 0"/>
    <limit lower="0" upper="0.04" velocity="0.2" effort="40"/>
    <mimic joint="finger"/>
  </joint>
  <link name="other_finger_link">
    <inertial>
      <mass value="0.02"/>
      <origin xyz="0 -0.007 -0.017"/>
      <inertia ixx="4.8e-6" iyy="5.2e-6" izz="1e-6" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <origin xyz="0 -0.007 -0.017"/>
      <geometry><box size="0.02 0.014 0.052"/></geometry>
    </visual>
    <cover version="1">
      <capsule from="0 -0.007 -0.039" to="0 -0.007 0.005" radius="0.013"/>
    </cover>
  </link>
</robot>
