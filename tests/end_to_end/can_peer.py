"""A DBC with a little of everything, and python-can as the peer of a bridge."""

import can
import cantools

DBC = """VERSION ""
NS_ :
    BA_
    SG_MUL_VAL_
BS_:
BU_: A B
BO_ 288 Yaw: 8 A
 SG_ YawRate : 7|14@0- (0.05,0) [-300|300] "°/s" B
 SG_ Accel : 16|12@1+ (0.002,-4) [0|0] "g" B
 SG_ Mode : 28|4@1+ (1,0) [0|15] "" B
 SG_ Spare : 32|8@1+ (1,0) [0|255] "" B
 SG_ Alive : 48|4@1+ (1,0) [0|15] "" B
 SG_ Crc : 56|8@1+ (1,0) [0|255] "" B
BO_ 2566844926 Floats: 12 A
 SG_ Single : 0|32@1- (1,0) [0|0] "degC" B
 SG_ Double : 39|64@0- (2,1) [0|0] "K" B
BO_ 300 Paged: 3 A
 SG_ Page M : 0|2@1+ (1,0) [0|3] "" B
 SG_ Sub m2M : 2|2@1+ (1,0) [0|3] "" B
 SG_ V1 m0 : 8|16@1+ (1,0) [0|0] "mV" B
 SG_ V2 m1 : 8|16@1+ (1,0) [0|0] "mV" B
 SG_ V10 m1 : 8|16@1+ (1,0) [0|0] "mV" B
 SG_ V3 m0 : 8|16@1+ (1,0) [0|0] "mV" B
BO_ 100 Command: 4 B
 SG_ Which M : 0|1@1+ (1,0) [0|1] "" A
 SG_ Speed m0 : 15|16@0- (0.5,0) [0|0] "rpm" A
 SG_ Valve1 m1 : 8|8@1+ (1,0) [0|0] "" A
 SG_ Valve2 m1 : 16|8@1+ (1,0) [0|0] "" A
BO_ 1000 Guarded: 16 A
 SG_ Crc8 : 0|8@1+ (1,0) [0|0] "" B
 SG_ Count : 8|4@1+ (1,0) [0|0] "" B
 SG_ Load : 64|32@1+ (1,0) [0|0] "" B
BO_ 1001 Guarded16: 16 A
 SG_ Crc16 : 0|16@1+ (1,0) [0|0] "" B
 SG_ Count : 16|8@1+ (1,0) [0|0] "" B
 SG_ Load : 64|32@1+ (1,0) [0|0] "" B
BO_ 1002 Guarded32: 16 A
 SG_ Crc32 : 0|32@1+ (1,0) [0|0] "" B
 SG_ Count : 32|8@1+ (1,0) [0|0] "" B
 SG_ Load : 64|32@1+ (1,0) [0|0] "" B
BO_ 1003 Guarded64: 16 A
 SG_ Crc64 : 0|64@1+ (1,0) [0|0] "" B
 SG_ Count : 96|8@1+ (1,0) [0|0] "" B
 SG_ Load : 64|32@1+ (1,0) [0|0] "" B
CM_ BO_ 288 "A comment of several lines,
BO_ 288 Yaw: 1 A
which look like messages";
BA_DEF_ BO_ "GenMsgCycleTime" INT 0 10000;
BA_DEF_ SG_ "GenSigStartValue" INT 0 10000;
BA_DEF_ BO_ "VFrameFormat" ENUM "StandardCAN","ExtendedCAN","StandardCAN_FD","ExtendedCAN_FD";
BA_DEF_DEF_ "GenMsgCycleTime" 0;
BA_DEF_DEF_ "VFrameFormat" "StandardCAN";
BA_ "GenMsgCycleTime" BO_ 288 20;
BA_ "GenSigStartValue" SG_ 288 Spare 77;
BA_ "VFrameFormat" BO_ 2566844926 3;
SIG_VALTYPE_ 2566844926 Single : 1;
SIG_VALTYPE_ 2566844926 Double : 2;
SG_MUL_VAL_ 300 Sub Page 2-2;
SG_MUL_VAL_ 300 V1 Page 0-0;
SG_MUL_VAL_ 300 V2 Page 1-1;
SG_MUL_VAL_ 300 V3 Sub 0-0;
SG_MUL_VAL_ 300 V10 Sub 1-3;
"""
DATABASE = cantools.database.load_string(DBC, "dbc")


def open_slcan(port):
    return can.Bus(interface="slcan", channel=port, bitrate=500_000, sleep_after_open=0)


def until_closed(bus):
    frames = []
    try:
        while frame := bus.recv(30):
            frames.append(frame)
    except can.CanOperationError:
        bus.serialPortOrig.close()
        bus._is_shutdown = True
    return frames


def decoded(frames, name):
    message = DATABASE.get_message_by_name(name)
    return [
        message.decode(frame.data) for frame in frames if frame.arbitration_id == message.frame_id
    ]


def encoded(name, **signals):
    message = DATABASE.get_message_by_name(name)
    return can.Message(
        arbitration_id=message.frame_id, is_extended_id=False, data=message.encode(signals)
    )
