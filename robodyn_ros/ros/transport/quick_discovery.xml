<?xml version="1.0"?>
<!-- On localhost Fast DDS often misses a first greeting, and by default waits 3 s for the next.
     A latecomer, such as the loop, depends on the others' greetings, so these stay frequent. -->
<profiles xmlns="http://www.eprosima.com">
  <participant profile_name="quick_discovery" is_default_profile="true">
    <rtps>
      <builtin>
        <discovery_config>
          <leaseAnnouncement><sec>0</sec><nanosec>200000000</nanosec></leaseAnnouncement>
          <initialAnnouncements>
            <count>30</count>
            <period><sec>0</sec><nanosec>100000000</nanosec></period>
          </initialAnnouncements>
        </discovery_config>
      </builtin>
    </rtps>
  </participant>
</profiles>
