// Prints what LLVM knows of one instruction set, in the form that core/src/isa/table.rs reads.
//
// usage: isa TRIPLE CPU[,FEATURE...][@TRIPLE]...
//
// Each CPU is a variant: an operand's class may differ from one to the next.

#include "forms.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/CodeGen/TargetInstrInfo.h"
#include "llvm/CodeGen/TargetRegisterInfo.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"
#include "llvm/IR/Module.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/Regex.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Support/raw_ostream.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/TargetParser/AArch64TargetParser.h"

#include <algorithm>
#include <cstddef>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

using namespace llvm;

namespace {

using Numbers = std::vector<unsigned>;
using Variants = std::vector<const TargetSubtargetInfo *>;

/// Writes `1 2 3 5 7 9` as ` 1-3 5-9/2`.
std::string runs(const Numbers &numbers) {
  std::string text;
  for (size_t first = 0; first < numbers.size();) {
    size_t last = first;
    const unsigned step = first + 1 < numbers.size() ? numbers[first + 1] - numbers[first] : 1;
    while (last + 1 < numbers.size() && numbers[last + 1] - numbers[last] == step) {
      last++;
    }
    if (step > 1 && last == first + 1) {
      last = first;
    }
    text += " " + utostr(numbers[first]);
    if (last > first) {
      text += "-" + utostr(numbers[last]) + (step > 1 ? "/" + utostr(step) : "");
    }
    first = last + 1;
  }
  return text;
}

/// A name with `step` added to each of its numbers, other than a width such as that in `_lo16` or `_64`.
std::string shifted(StringRef name, unsigned step) {
  SmallVector<StringRef> parts;
  name.split(parts, '_');
  std::vector<std::string> result;
  for (const StringRef part : parts) {
    const StringRef letters = part.rtrim("0123456789");
    unsigned number = 0;
    const bool isWidth = letters.empty() || (!result.empty() && (letters == "lo" || letters == "hi"));
    const bool hasNumber = !isWidth && to_integer(part.drop_front(letters.size()), number, 10);
    result.push_back(hasNumber ? letters.str() + utostr(number + step) : part.str());
  }
  return join(result, "_");
}

void printProcessors(const TargetSubtargetInfo &info) {
  SmallVector<StringRef> names;
  if (info.getTargetTriple().isAArch64()) {
    // This list has the aliases too.
    AArch64::fillValidCPUArchList(names);
  } else {
    for (const SubtargetSubTypeKV &processor : info.getAllProcessorDescriptions()) {
      names.push_back(processor.Key);
    }
  }
  outs() << "processors " << join(names, " ") << "\nfeatures";
  for (const SubtargetFeatureKV &feature : info.getAllProcessorFeatures()) {
    outs() << ' ' << feature.Key;
  }
  outs() << '\n';
}

/// The features that each processor and each feature brings with it, by their places in the list.
void printImplied(const TargetSubtargetInfo &info) {
  const auto print = [&](const std::string &name, const FeatureBitArray &implied) {
    Numbers numbers;
    for (const auto [index, feature] : enumerate(info.getAllProcessorFeatures())) {
      if (implied.getAsBitset().test(feature.Value)) {
        numbers.push_back(index);
      }
    }
    if (!numbers.empty()) {
      outs() << "implies " << name << runs(numbers) << '\n';
    }
  };
  for (const SubtargetSubTypeKV &processor : info.getAllProcessorDescriptions()) {
    print(processor.Key, processor.Implies);
  }
  for (const SubtargetFeatureKV &feature : info.getAllProcessorFeatures()) {
    print(std::string("+") + feature.Key, feature.Implies);
  }
}

struct RegisterRow {
  std::string name;
  unsigned bits = 0;
  Numbers units;
};

RegisterRow describeRegister(const TargetRegisterInfo &info, unsigned number) {
  RegisterRow row{StringRef(info.getName(number)).lower(), 0, {}};
  for (const TargetRegisterClass *candidate : info.regclasses()) {
    const auto bits = static_cast<unsigned>(info.getRegSizeInBits(*candidate).getKnownMinValue());
    if (candidate->contains(number)) {
      row.bits = std::max(row.bits, bits);
    }
  }
  for (const MCRegUnit unit : info.regunits(number)) {
    row.units.push_back(static_cast<unsigned>(unit));
  }
  std::sort(row.units.begin(), row.units.end());
  return row;
}

bool follows(const RegisterRow &row, const RegisterRow &next, unsigned nameStep, unsigned unitStep) {
  const auto moved = [&](unsigned unit, unsigned other) { return unit + unitStep == other; };
  return next.bits == row.bits && next.name == shifted(row.name, nameStep) &&
         std::equal(row.units.begin(), row.units.end(), next.units.begin(), next.units.end(), moved);
}

/// How many registers from `first` on repeat it, and the steps between their names and their units.
Numbers series(const std::vector<RegisterRow> &rows, size_t first) {
  if (first + 1 == rows.size() || rows[first + 1].units.front() < rows[first].units.front()) {
    return {1, 0, 0};
  }
  const unsigned unitStep = rows[first + 1].units.front() - rows[first].units.front();
  for (const unsigned nameStep : {1, 2, 4, 8}) {
    unsigned count = 1;
    while (first + count < rows.size() &&
           follows(rows[first + count - 1], rows[first + count], nameStep, unitStep)) {
      count++;
    }
    if (count > 1) {
      return {count, nameStep, unitStep};
    }
  }
  return {1, 0, 0};
}

void printRegisters(const TargetRegisterInfo &info) {
  std::vector<RegisterRow> rows;
  for (unsigned number = 1; number < info.getNumRegs(); number++) {
    rows.push_back(describeRegister(info, number));
  }
  for (size_t at = 0; at < rows.size();) {
    const Numbers steps = series(rows, at);
    outs() << "register " << rows[at].name << ' ' << rows[at].bits << ' ' << steps[0] << ' ' << steps[1]
           << ' ' << steps[2] << runs(rows[at].units) << '\n';
    at += steps[0];
  }
}

/// The table counts registers from 0, where LLVM keeps 0 for "none".
template <typename Test> std::string members(const TargetRegisterInfo &info, Test isMember) {
  Numbers numbers;
  for (unsigned number = 1; number < info.getNumRegs(); number++) {
    if (isMember(number)) {
      numbers.push_back(number - 1);
    }
  }
  return runs(numbers);
}

void printSets(const TargetRegisterInfo &info) {
  for (const TargetRegisterClass *each : info.regclasses()) {
    const std::string name = StringRef(info.getRegClassName(each)).lower();
    // No operand names the subsets that TableGen makes up, and there are hundreds.
    if (!StringRef(name).contains("_in_") && !StringRef(name).contains("_and_") &&
        !StringRef(name).contains("_with_sub")) {
      outs() << "class " << name << ' ' << info.getRegSizeInBits(*each).getKnownMinValue()
             << members(info, [&](unsigned number) { return each->contains(number); }) << '\n';
    }
  }
  for (const auto [name, mask] : zip(info.getRegMaskNames(), info.getRegMasks())) {
    const auto keeps = [&mask = mask](unsigned number) {
      return !MachineOperand::clobbersPhysReg(mask, number);
    };
    outs() << "mask " << StringRef(name).lower() << members(info, keeps) << '\n';
  }
}

std::string describeOperand(const Variants &variants, unsigned opcode, unsigned index) {
  const MCInstrDesc &description = variants[0]->getInstrInfo()->get(opcode);
  const MCOperandInfo &operand = description.operands()[index];
  std::vector<std::string> classes;
  for (const TargetSubtargetInfo *variant : variants) {
    const TargetRegisterClass *wanted = variant->getInstrInfo()->getRegClass(description, index);
    classes.push_back(
        wanted == nullptr ? "-" : StringRef(variant->getRegisterInfo()->getRegClassName(wanted)).lower());
  }
  std::string text = all_equal(classes) ? classes[0] : join(classes, "/");
  if (operand.OperandType == MCOI::OPERAND_REGISTER) {
    text += ",register";
  }
  if (operand.isOptionalDef()) {
    text += ",optional";
  }
  if (description.getOperandConstraint(index, MCOI::EARLY_CLOBBER) >= 0) {
    text += ",early";
  }
  if (const int tie = description.getOperandConstraint(index, MCOI::TIED_TO); tie >= 0) {
    text += "," + itostr(tie);
  }
  return text;
}

std::string describeOpcode(const Variants &variants, unsigned opcode) {
  const MCInstrDesc &description = variants[0]->getInstrInfo()->get(opcode);
  const TargetRegisterInfo &registers = *variants[0]->getRegisterInfo();
  const std::pair<char, bool> traits[] = {
      {'l', description.mayLoad()},
      {'s', description.mayStore()},
      {'c', description.isCall()},
      {'r', description.isReturn()},
      {'b', description.isBranch()},
      {'i', description.isIndirectBranch()},
      {'t', description.isTerminator()},
      {'x', description.isBarrier()},
      {'v', description.isVariadic()},
      {'e', description.hasUnmodeledSideEffects()},
      {'m', description.isCommutable()},
      {'g', opcode <= TargetOpcode::GENERIC_OP_END},
      {'a', description.isRematerializable()},
  };
  std::string text = utostr(description.getNumDefs());
  for (const auto &[letter, isSet] : traits) {
    if (isSet) {
      text += letter;
    }
  }
  for (unsigned index = 0; index < description.getNumOperands(); index++) {
    text += " " + describeOperand(variants, opcode, index);
  }
  for (const MCPhysReg written : description.implicit_defs()) {
    text += " >" + StringRef(registers.getName(written)).lower();
  }
  for (const MCPhysReg read : description.implicit_uses()) {
    text += " <" + StringRef(registers.getName(read)).lower();
  }
  return text;
}

void printOpcodes(const Variants &variants, std::map<unsigned, std::string> forms) {
  const TargetInstrInfo &info = *variants[0]->getInstrInfo();
  // AMDGPU has each instruction once more for every encoding. Only the emitter sees those, but for
  // images and dual issue.
  const Regex encoding("_(si|ci|vi|nsa|gfx[0-9][0-9a-z]*)$");
  const Regex seenEarlier("^IMAGE_|^V_DUAL_.*_gfx1[12]$");
  std::map<std::string, std::string> names;
  for (unsigned opcode = 0; opcode < info.getNumOpcodes(); opcode++) {
    const StringRef name = info.getName(opcode);
    const bool isEncoding = !info.get(opcode).isPseudo() && encoding.match(name) && !seenEarlier.match(name);
    if (!isEncoding) {
      names[describeOpcode(variants, opcode) + forms[opcode]] += " " + name.str();
    }
  }
  for (const auto &[facts, opcodes] : names) {
    outs() << "opcodes " << facts << " :" << opcodes << '\n';
  }
}

} // namespace

int main(int count, char **arguments) {
  InitializeAllTargetInfos();
  InitializeAllTargets();
  InitializeAllTargetMCs();
  const Triple triple(count > 2 ? arguments[1] : "");
  std::string error;
  const Target *target = TargetRegistry::lookupTarget(triple, error);
  if (target == nullptr) {
    errs() << "usage: isa TRIPLE CPU[,FEATURE...]...\n";
    return 2;
  }
  LLVMContext context;
  Module module("isa", context);
  Function *function = Function::Create(FunctionType::get(Type::getVoidTy(context), false),
                                        Function::ExternalLinkage, "f", module);
  std::vector<std::unique_ptr<TargetMachine>> machines;
  Variants variants;
  for (const StringRef variant : ArrayRef(arguments + 2, count - 2)) {
    const auto [processor, ownTriple] = variant.split('@');
    const auto [cpu, features] = processor.split(',');
    const Triple chosen = ownTriple.empty() ? triple : Triple(ownTriple);
    machines.emplace_back(target->createTargetMachine(chosen, cpu, features, {}, std::nullopt));
    variants.push_back(machines.back()->getSubtargetImpl(*function));
    outs() << "variant " << variant << '\n';
  }
  printProcessors(*variants[0]);
  printImplied(*variants[0]);
  printRegisters(*variants[0]->getRegisterInfo());
  printSets(*variants[0]->getRegisterInfo());
  if (!triple.isX86()) {
    printOpcodes(variants, {});
    return 0;
  }
  function->addFnAttr("target-features", "+ndd");
  const Forms forms(*machines[0], *function);
  for (const std::string &map : forms.immediateMaps) {
    outs() << "immediates " << map << '\n';
  }
  printOpcodes(variants, forms.fields);
  return 0;
}
