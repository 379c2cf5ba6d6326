<library path="@PACKAGE@">
  <class name="@PACKAGE@/Controller" type="@PACKAGE@_plugin::Controller"
         base_class_type="controller_interface::ControllerInterface">
    <description>The torque controller of robodyn_ros for one robot</description>
  </class>
</library>
